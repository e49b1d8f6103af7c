//! What is known of programs for the sake of suggesting a grant.

use crate::CommandAccess;
use crate::path::file_name;

/// Programs that run code, each group with the options whose value is that code.
const INTERPRETERS: &[(&str, &[&str])] = &[
    (
        "sh bash dash ash ksh mksh zsh csh tcsh fish nu xonsh python pythonw pypy ipython py",
        &["-c"],
    ),
    ("node nodejs tsx ts-node", &["-e", "-p", "--eval", "--print"]),
    ("perl", &["-e", "-E", "-ne", "-pe", "-lne", "-lpe"]),
    ("ruby lua luajit julia Rscript osascript elixir", &["-e"]),
    ("php", &["-r"]),
    ("awk gawk mawk nawk", &[]),
    (
        "deno bun irb R tclsh wish expect guile racket sbcl groovy scala java jshell ghci runghc erl iex",
        &[],
    ),
    ("pwsh powershell cmd eval source . gdb lldb ed ex vi vim nvim emacs", &[]),
    ("ssh sqlite duckdb psql mysql mariadb mongo mongosh redis-cli", &[]),
];

/// Interpreters whose first operand is a subcommand, a host or a database, so that it never names
/// the code.
const NAMES_NO_SCRIPT: &str = "deno bun gdb lldb ed ex vi vim nvim emacs ssh sqlite duckdb psql mysql mariadb mongo \
    mongosh redis-cli";

/// Programs whose harm lies in their operands, or that run whatever they are given.
const ONLY_EXACTLY: &str = "rm rmdir unlink shred dd mkfs \
    sudo doas su pkexec runuser chroot nsenter unshare \
    time timeout nice ionice nohup env command builtin exec xargs parallel flock watch stdbuf setsid taskset chrt \
    strace ltrace valgrind script screen tmux trap busybox caffeinate xvfb-run hyperfine \
    claude codex gemini opencode pi";

/// How many leading words name what a command does. The longest entry that it starts with applies.
/// 0 is for a subcommand that runs whatever it is given.
const SUBCOMMAND_DEPTHS: &[(usize, &str)] = &[
    (
        1,
        "ls,cat,head,tail,wc,sort,uniq,cut,tr,tee,grep,egrep,fgrep,rg,ag,find,fd,sed,jq,yq,diff,cmp,comm,echo,printf,\
         pwd,touch,mkdir,cp,mv,ln,chmod,chown,stat,file,du,df,tree,which,type,whereis,basename,dirname,realpath,\
         readlink,date,sleep,seq,nl,od,xxd,strings,less,more,man,ps,pgrep,id,uname,printenv,tar,zip,unzip,gzip,gunzip,\
         curl,wget,cd,test,pytest,jest,vitest,mocha,tsc,eslint,prettier,black,mypy,flake8,pylint,rustc,rustfmt,gofmt,\
         gcc,g++,cc,clang",
    ),
    (
        2,
        "git,hg,svn,jj,cargo,rustup,go,npm,npx,pnpm,pnpx,yarn,bunx,pip,pip3,pipx,uv,uvx,poetry,pdm,hatch,pipenv,conda,\
         mamba,micromamba,gem,bundle,rake,rails,composer,dotnet,mvn,gradle,gradlew,make,just,task,mix,swift,zig,docker,\
         podman,docker-compose,kubectl,helm,terraform,tofu,pulumi,systemctl,brew,apt,apt-get,dnf,yum,apk,snap,nix,\
         bazel,openssl,askgate",
    ),
    (
        3,
        "gh,glab,aws,az,gcloud,npm run,npm run-script,npm exec,npm x,pnpm run,pnpm exec,pnpm dlx,yarn run,yarn exec,\
         yarn dlx,uv run,uv pip,uv tool,pipx run,poetry run,pdm run,hatch run,pipenv run,bundle exec,composer run,\
         go mod,go run,go tool,git config,git stash,git remote,git submodule,git worktree,git bisect,docker compose,\
         docker image,docker container,docker volume,docker network,docker system,kubectl config,kubectl rollout,\
         terraform state",
    ),
    (
        0,
        "docker run,docker exec,docker container run,docker container exec,docker compose run,docker compose exec,\
         docker-compose run,docker-compose exec,podman run,podman exec,kubectl exec,kubectl run,conda run,mamba run,\
         micromamba run,uv tool run,rustup run,nix run,nix shell,nix develop,git submodule foreach,git bisect run",
    ),
];

/// Whether `program`, with or without a folder or a version, is a shell or runs code that it is
/// given.
pub fn is_interpreter(program: &str) -> bool {
    code_options(program).is_some()
}

/// Whether a grant for `program` must never reach beyond one command.
pub(super) fn is_granted_only_exactly(program: &str) -> bool {
    is_interpreter(program) || lists(ONLY_EXACTLY, program)
}

/// How many of `words`, the first of which is a program's name, say what the command does. `None`
/// if it is not listed.
pub(super) fn subcommand_depth(words: &[&str]) -> Option<usize> {
    let program = *words.first()?;
    let lists = SUBCOMMAND_DEPTHS.iter().filter(|(_, list)| list.contains(program));
    let entries = lists.flat_map(|(depth, list)| list.split(',').map(move |entry| (*depth, entry)));
    let starts_with =
        |entry: &str| entry.split(' ').enumerate().all(|(at, word)| words.get(at) == Some(&word));
    entries
        .filter(|(_, entry)| starts_with(entry))
        .max_by_key(|(_, entry)| entry.len())
        .map(|(depth, _)| depth)
}

/// Whether `command` may run code that arrives on its input, which its text then does not identify.
pub(super) fn runs_its_input(command: &CommandAccess) -> bool {
    if !command.is_fed || subcommand_depth(&[command.program()]) == Some(1) {
        return false;
    }
    let mut words = command.words.iter().map(|word| word.text.as_str());
    let Some((interpreter, options)) = words.find_map(|word| Some((word, code_options(word)?)))
    else {
        return false;
    };
    let arguments: Vec<&str> = words.collect();
    let is_input = |word: &&str| {
        matches!(*word, "-" | "-i") || word.starts_with("/dev/") || word.starts_with("/proc/")
    };
    let names_code = match arguments.as_slice() {
        [option, _, ..] if options.contains(option) => true,
        ["-m", "json.tool", ..] => true,
        [option, ..] if interpreter.ends_with("awk") => !option.starts_with("-f"),
        [script, ..] => !script.starts_with(['-', '+']) && !lists(NAMES_NO_SCRIPT, interpreter),
        [] => false,
    };
    !names_code || command.has_unknown() || arguments.iter().any(is_input)
}

fn code_options(program: &str) -> Option<&'static [&'static str]> {
    INTERPRETERS.iter().find(|(names, _)| lists(names, program)).map(|(_, options)| *options)
}

fn lists(names: &str, program: &str) -> bool {
    let name = file_name(program);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    let unversioned = name.find(|letter: char| letter.is_ascii_digit()).and_then(|at| {
        let (stem, version) = name.split_at(at);
        version
            .chars()
            .all(|letter| letter.is_ascii_digit() || ".t".contains(letter))
            .then_some(stem)
    });
    names.contains(unversioned.unwrap_or(name))
        && names.split(' ').any(|listed| listed == name || Some(listed) == unversioned)
}
