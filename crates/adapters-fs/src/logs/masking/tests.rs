use super::*;

/// Checks that just what stands between `«` and `»` becomes `stand_in`.
#[track_caller]
fn assert_hides(stand_in: &str, texts: &[&str]) {
    let mut wrong = String::new();
    for marked in texts {
        let pieces = marked.split(['«', '»']).enumerate();
        let expected: String =
            pieces.map(|(at, piece)| if at % 2 == 0 { piece } else { stand_in }).collect();
        let text = marked.replace(['«', '»'], "");
        let shown = Masker::default().call(&text);
        if shown != expected {
            wrong += &format!("{marked:?}\n  gave {shown:?}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_secret_is_found_by_its_name() {
    assert_hides(
        MASK,
        &[
            "API_KEY=«abc123» npm test",
            "API_KEY_PROD=«abc» TOKEN_2=«def» STRIPE_KEY_LIVE=«ghi» dbPasswordOld=«jkl» run",
            "export GITHUB_TOKEN='«two words»'; ls",
            "DB_PASS=\"«é ü»\" STRIPE_KEY=«x» PASS=«abc» run",
            "PASSWORD=«ab,cd{e}» SECRET=«a\\ b» TOKEN=«a'b c'd» API_KEY=$'«a\\'b»' run",
            "PASSWORD=\"«a\\\"b»\" TOKEN=«${T:-abc}» SECRET='«$abc»' run",
            "SIGNING_KEY='«one\ntwo»' run",
            "# don't\nPASSWORD='«abc»' run",
            "PGPASSWORD=«hunter2» psql; echo x«hunter2»",
            "deploy --password «hunter2» --api-key=«k» --force -storepass «abc» --token \\\n  «t»",
            "docker run -e 'PASSWORD=«a; b»' image",
            "bash -c 'TOKEN=«abc» make'",
            "aws configure set aws_secret_access_key «wJalrXUtnFEMI/K7MDENG/bPxRfiCY»",
            "npm config set //r.example/:_authToken «abc123def»",
            "java -Dspring.datasource.password=«abc» -jar a.jar",
            "openssl rsa -passin pass:«abc»",
            "curl -H 'Authorization: Bearer «abc.def»' -H \"X-Api-Key: «k»\" localhost",
            "curl -H 'Authorization: Basic «dXNlcjpwYXNz»' -H 'Cookie: «a=1; b=2»' localhost",
            "curl -H 'Cookie: «a=1;sid=abc»' -b '«s=1;t=2»' localhost",
            "Cookie: «a=1;sid=abc»",
            "curl 'localhost/?access_token=«abc»&page=2&key=«k»&sig=«def»'",
            r#"{"user":"me","password":"«a b»","clientSecret": "«cut sho…»"#,
            r#"curl -d "{\"password\":\"«abc»\"}" localhost"#,
            r#"python -c 'os.environ["API_KEY"] = "«abc»"; run(["x", "--token", "«def»"])'"#,
            "TOKEN=\"«abc»$(rm x)\" SECRET=«a»`rm y`",
        ],
    );
}

#[test]
fn a_secret_is_found_by_its_place() {
    assert_hides(
        MASK,
        &[
            "curl -u me:«abc» localhost; curl -su me:«def» x; curl -fsSLume:«ghi» x",
            "curl --user='me:«a b»' x; curl -u me:'«c d»' x; curl -u «key:» x; http -a me:«e» x",
            "git clone https://me:«p@ss»@example.com/repo.git",
            "psql postgres://me:«a/b»@db/x redis://:«abc»@cache",
            "git clone https://«0123456789abcdef0123»@example.com/repo.git",
            "mysql -uroot -p«hunter2» db; mkdir -p out",
            "mysql -e 'a; b' \\\n  -p'«a b»' db",
            "sshpass -p «hunter2» ssh host && docker login -u me -p «abc»",
            "sqlcmd -P «abc»; zip -P «def» a.zip a; gh secret set A --body «ghi»",
            "htpasswd -bc file me «abc» && ls",
            "echo «abc» | docker login -u me --password-stdin",
            "printf «'%s' \"a b\"» \\\n | gh auth login --with-token; echo -n «abc» | sudo -S ls",
            "bash -c 'echo hi'; sh -c 'echo «abc» | chpasswd'",
            "docker login --password-stdin <<< '«abc»'",
            "docker login --password-stdin <<EOF\n«abc»\nEOF",
            "psql -c \"ALTER USER me WITH PASSWORD '«a b»'\"",
            "psql -c 'create role me password '\\''«abc»'\\'''",
            "mysql -e \"CREATE USER me IDENTIFIED WITH x BY '«abc»'; SELECT PASSWORD('«def»')\"",
            "curl -d a https://hooks.slack.com/services/«T0/B0/abc»",
            "curl 'https://discord.com/api/webhooks/«1/abc»' https://api.telegram.org/bot«1:abc/send»",
            "curl https://chat.example/hooks/«x8f3k2m9q1w7e5r4» -d a",
        ],
    );
}

#[test]
fn a_secret_is_found_by_its_shape() {
    assert_hides(
        MASK,
        &[
            "git clone https://«ghp_0123456789abcdefghijABCDEFGHIJ»@example.com/repo.git",
            "echo «sk-ant-api03-AbCdEf0123456789» «AKIAIOSFODNN7EXAMPLE» «eyJhbGciOiJIUzI1NiJ9.e30.a»",
            "x '-----BEGIN RSA PRIVATE KEY-----«\nMIIE+/=\nabc\n»-----END RSA PRIVATE KEY-----'",
            "x '  -----BEGIN PRIVATE KEY-----«\n  MIIE\n  abc\n  »-----END PRIVATE KEY-----'",
            "x '-----BEGIN PRIVATE KEY-----« MIIE abc »-----END PRIVATE KEY-----' y",
            "x 'a\\n-----BEGIN EC PRIVATE KEY-----«\\nProc-Type: 4,ENCRYPTED\\n\\nMIIE\\n»-----END'",
            "x '-----BEGIN PRIVATE KEY-----' '«MIIEvQIBADANBgkqhkiG9w0B+/»' '«abc=»' '-----END' y",
        ],
    );
}

#[test]
fn what_a_file_is_to_hold_is_left_out() {
    assert_hides(
        CONTENT,
        &[
            "cat > a <<'EOF'\n«one\nEOF is near\ntwo»\nEOF\nls",
            "cat <<-end | sudo tee a\n«\tone»\n\tend\ncat <<A >b; cat <<\"B C\" >c\n«1»\nA\n«2»\nB C",
            "{\ncat <<EOF\n«one»\nEOF\n} > a",
            "bash -c 'cat > a <<EOF\n«one»\nEOF' && ls",
            "bash <<A\ncd x\ncat > a <<B\n«one»\nB\nA",
            "ssh host 'cat > a' <<EOF\n«never closed»",
            "git apply <<EOF\n«+one»\nEOF",
            "tee a <<< '«one»'",
            "apply_patch '*** Begin Patch\n«*** Add File: a\n+one»\n*** End Patch'",
            "printf «'one\\ntwo\\n'» > a; echo «'one\ntwo'» | tee b",
        ],
    );
}

#[test]
fn everyday_text_is_left_alone() {
    assert_hides(
        MASK,
        &[
            "TOKEN=$(cat file) PASSWORD=\"$FROM_ENV\" SECRET= API_KEY=${KEY:-} run",
            "grep -rn password src/ && grep api_token src/auth_2.rs",
            "sort --key 2 -u file; git push -u origin a; docker run -u node:node image",
            "docker login --password-stdin; mysql -p database",
            "echo \"$TOKEN\" | docker login --password-stdin; echo a | grep login",
            "run --max-tokens 5 --token-file t key=value PWD=/x TOKEN_LIMIT=many USE_TOKEN=yes",
            "curl http://localhost:8080/a@b ssh://git@example.com:22/x -b jar -u \"me:$P\"",
            "cargo test lexer::token::tests task-runner-configuration sk-learn-model-selection",
            "cat src/hooks/useSomethingLong2/a.ts src/token.rs:12",
            "if token == other",
            "date -u +%H:%M; show_signature = False",
            "grep \"password=\" src; echo 'TOKEN='; rm x; echo ''",
            "echo 'TOKEN=\"'; rm x; echo '\"'",
            "echo done > status; echo $((1 << 2)) > n\nls",
            "git commit -m \"$(cat <<'EOF'\nMend it\nEOF\n)\"",
            "python3 - <<EOF 2>&1\nprint(1)\nEOF",
        ],
    );
}

#[test]
fn a_secret_is_masked_again_where_nothing_announces_it() {
    let mut masker = Masker::default();
    let many: String = (0..40).map(|number| format!("TOKEN=secret{number:02} ")).collect();
    masker.call(&format!("{many} PASSWORD=a'b c'd; x --token 'first line\nsecond line'"));
    for (text, expected) in [
        ("login -xsecret39", "login -x[masked]"),
        ("run `x ab cd`", "run `x [masked]`"),
        ("x first line\\nsecond line", "x [masked]\\n[masked]"),
        ("run `curl https://me:hun…`: denied", "run `curl [masked]…`: denied"),
    ] {
        assert_eq!(masker.quotation(text), expected);
    }
}

#[test]
fn a_part_is_masked_with_what_the_rest_of_its_line_gives_away() {
    assert_eq!(Masker::default().part("ls; echo ab | sudo -S ls", &[], 4..11), "echo [masked]");
}

#[test]
fn a_command_inside_hidden_lines_stays() {
    let text = "cat > a <<EOF\none $(rm x --token t) two\nEOF";
    let mut masker = Masker::default();
    let expected = "cat > a <<EOF\n[content]rm x --token [masked][content]\nEOF";
    assert_eq!((&*masker.line(text, &[0..3, 20..34]), masker.has_masked()), (expected, true));
}

#[test]
fn content_that_no_verdict_rests_on_does_not_count_as_masked() {
    for (text, has_masked) in [
        ("mkdir a && cat > a/b <<'EOF'\nTOKEN=abc $(x)\nEOF", false),
        ("cat <<EOF | tee a | sh\nls\nEOF", true),
        ("cat > a <<EOF\n${x:=rm}\nEOF", true),
    ] {
        let mut masker = Masker::default();
        masker.call(text);
        assert_eq!(masker.has_masked(), has_masked, "{text}");
    }
}

#[cfg(feature = "review-log")]
#[test]
fn a_preview_keeps_no_content_no_secret_and_nothing_that_was_cut() {
    for (tool, preview, expected) in [
        ("q", r#"{"query":"select 1","limit":5}"#, r#"{"query":"select 1","limit":5}"#),
        ("q", r#"{"content":"a","path":"b"}"#, r#"{"content":"[content]","path":"b"}"#),
        ("fs_write", r#"{"it":["a"],"path":"b"}"#, r#"{"it":["[content]"],"path":"b"}"#),
        ("q", r#"{"edits":[{"a":"b"}],"c":"d"}"#, r#"{"edits":[{"a":"[content]"}],"c":"d"}"#),
        ("q", r#"{"a":"https://me:hun…","b":"echo hun…"#, r#"{"a":"…","b":"…""#),
        (
            "q",
            r#"{"password":1234,"auth":["a"]}"#,
            r#"{"password":"[masked]","auth":["[masked]"]}"#,
        ),
        ("q", r#"{"name":"API_KEY","value":"a"}"#, r#"{"name":"API_KEY","value":"[masked]"}"#),
        ("q", r#"{"run":"curl -u \"me:a\""}"#, r#"{"run":"curl -u \"me:[masked]\""}"#),
        ("q", "get ghp_0123…\n+ more", "get [masked]…"),
    ] {
        assert_eq!(Masker::default().preview(preview, tool, false), expected);
    }
}
