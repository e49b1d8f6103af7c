use super::{check_each, paths};

#[test]
fn a_move_has_the_scope_that_bash_gives_it() {
    check_each(
        paths,
        &[
            ("cd sub; cat x", "r sub, r sub/x"),
            ("(cd sub); cd sub | a; cd sub & cat x", "r sub, r sub, r sub, r x"),
            ("{ cd sub; }; cat x", "r sub, r sub/x"),
            ("f() { cd sub; }; f; cat x", "r sub, r sub/x"),
            ("bash -c 'cd sub'; cat x", "r sub, r x"),
            ("pushd sub; cat x; popd; cat y", "r sub, r sub/x, r y"),
            ("cd sub; cd -; cat x", "r sub, r x"),
            ("cd; cat x", "r ~, r ~/x"),
            ("env -C sub cat x; git -C sub add y; cat z", "r sub, r sub/x, r sub, r? sub/y, r z"),
        ],
    );
}

#[test]
fn where_the_folder_is_uncertain_each_candidate_is_judged() {
    check_each(
        paths,
        &[
            ("cd new; cat x", "r new, r new/x, r x"),
            ("cd new && cat x", "r new, r new/x"),
            ("cd new || exit; cat x", "r new, r new/x"),
            ("a && cd sub; cat x", "r sub, r sub/x, r x"),
            ("rm -r sub; cd sub; cat x", "w sub, r sub, r sub/x, r x"),
            ("cd sub; cd \"$d\"; cat x", "r sub, r* $d, r* x, r sub/x"),
            ("cd \"$d\" && touch x", "r* $d, w* x, w x"),
            ("cd out; cd ..; cat x", "r ~/elsewhere, r ~, r ., r ~/x, r x"),
        ],
    );
}
