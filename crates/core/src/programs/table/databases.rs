//! The clients of databases, and the tools that migrate them.

use super::terms::*;
use crate::programs::sql::sql_kinds;

const CLIENT: Program = GUESSES.interactive().by(on_server);

pub(super) const TABLE: &Table = table! {
    "psql" => CLIENT.with(&[
        (Takes(Code), "-c|--command"),
        (Takes(Text), "-d|--dbname -h|--host -p|--port -U|--username -F -P -v"),
        (Takes(Script), "-f|--file"),
        (Takes(Output), "-o|--output -L|--log-file"),
        (Flag, "-l|--list"),
    ]),
    "mysql" | "mariadb" => CLIENT.with(&[
        (Takes(Code), "-e|--execute --init-command"),
        (Takes(Text), "-D|--database -h|--host -P|--port -u|--user"),
        (Attached(Text), "-p|--password"),
        (Takes(Credential), "--defaults-file --defaults-extra-file"),
        (Adds(RUN), "--pager --tee --plugin-dir"),
    ]),
    "sqlcmd" =>
        CLIENT.with(&[(Takes(Code), "-Q -q"), (Takes(Script), "-i"), (Takes(Output), "-o")]),
    "clickhouse-client" => CLIENT.with(&[(Takes(Code), "-q|--query")]),
    "sqlite3" | "sqlite" | "duckdb" =>
        takes(&[Both, Code]).interactive().by(in_file).written(Syntax::SingleDash).with(&[
            (Takes(Code), "-cmd -c -s"),
            (Takes(Text), "-separator -nullvalue -newline"),
            (Takes(Script), "-init -f"),
            (Operands(Both, Read), "-readonly"),
            (Adds(RUN), "-A"),
        ]),
    "mongo" | "mongosh" => GUESSES.interactive().with(&[(Takes(Code), "--eval")]).by(|words| {
        const LOSSES: [&str; 3] = ["dropDatabase(", ".drop(", "deleteMany({})"];
        let loses = words.values("--eval").any(|code| LOSSES.iter().any(|it| code.text.contains(it)));
        RUN | NETWORK | DESTROY.when(loses)
    }),
    "redis-cli" | "valkey-cli" =>
        GUESSES.interactive().by(redis).with(&[(Takes(Text), "-h -p -a -n -u --user --pass")]),
    "pg_isready" => does(CLOUD_READ),
    "pg_dump" | "pg_dumpall" | "mysqldump" | "mongodump" | "createdb" => does(NETWORK),
    "pg_restore" | "mongorestore" => does(NETWORK).with(&[(Adds(DESTROY), "-c|--clean --drop")]),
    "dropdb" | "dropuser" => UNLISTED.is(DESTROY),
    "prisma" | "supabase" | "drizzle-kit" | "alembic" | "flyway" | "liquibase" | "dbmate" | "goose"
    | "diesel" | "sqlx" | "typeorm" | "knex" | "sequelize" | "mysqladmin" | "django-admin"
    | "manage.py" | "artisan" =>
        BUILDS.granted(NextWord).by(migration),
};

fn statements(words: &Words<'_>, change: Kinds) -> Option<Kinds> {
    let kinds = words.with_roles(&[Code]).map(|text| sql_kinds(&text, change, DESTROY));
    kinds.reduce(Kinds::and)
}

fn on_server(words: &Words<'_>) -> Kinds {
    let otherwise = if words.has("-l") { CLOUD_READ } else { NETWORK };
    statements(words, NETWORK).unwrap_or(otherwise)
}

/// A statement can load an extension, or write any file.
fn in_file(words: &Words<'_>) -> Kinds {
    let reads_input = words.count() < 2 && !words.has("-c -s");
    statements(words, EDIT | RUN).unwrap_or(NONE) | RUN.when(reads_input)
}

fn redis(words: &Words<'_>) -> Kinds {
    const COMMANDS: &[(Kinds, &str)] = &[
        (
            CLOUD_READ,
            "ping info dbsize get mget exists type ttl keys scan strlen hget hgetall hkeys",
        ),
        (CLOUD_READ, "hlen llen lrange smembers scard zrange zcard xlen xrange"),
        (DESTROY, "flushall flushdb shutdown"),
    ];
    look_up(&words.operand(0).to_ascii_lowercase(), COMMANDS).unwrap_or(NETWORK)
}

/// Runs the project's code, and with one of these words empties its database.
pub(super) fn migration(words: &Words<'_>) -> Kinds {
    const LOSSES: &str = "reset drop flush reset_db clean drop-all dropAll db:drop db:reset db:purge \
        db:wipe db:schema:load db:migrate:reset db:truncate_all schema:drop migrate:fresh \
        migrate:reset migrate:refresh";
    let has = |word| words.operands().take(4).any(|it| it.is(word));
    let undoes_all = has("downgrade") && has("base") || has("migrate") && has("zero");
    let loses = undoes_all
        || words.operands().take(3).any(|it| is_listed(LOSSES, &it.text))
        || words.has("--force-reset --accept-data-loss");
    let deploys = words.operands().take(2).any(|it| is_listed("deploy release", &it.text));
    RUN | DESTROY.when(loses) | RELEASE.when(deploys)
}
