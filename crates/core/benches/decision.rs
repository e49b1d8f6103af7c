//! The time of one decision, by the kind of call, the length of the command and the number of
//! rules.

#![allow(missing_docs, reason = "criterion's macros make undocumented public functions")]

use std::hint::black_box;
use std::sync::Arc;

use askgate_core::{
    Action, Config, EmptyDisk, FileTool, Gate, Layer, LayerKind, Operation, SessionRules, ToolCall,
    Workspace,
};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

/// Each shape's name, and the piece that is repeated to fill a line. A `#` stands for the piece's
/// number.
const SHAPES: [(&str, &str); 8] = [
    ("commands", "grep -n word# src/file#.rs | head -5; "),
    ("operands", "file#.rs "),
    ("variables", "v#=a#; test -f $v# && w=$v#; "),
    ("doubling", "v=x$v$v; "),
    ("braces", "{a,b#}"),
    ("loops", "for a in 1 2 3; do for b in 4 5 6; do echo $a$b#; done; done; "),
    ("cd", "cd d#; "),
    ("substitutions", "echo \"$(cat $(ls d#))\"; "),
];

fn gate(rules: usize) -> Gate {
    let mut layer = Layer::new(LayerKind::User, "generated")
        .with_rule("read", "*", Action::Allow)
        .with_rule("path", "*.env", Action::Deny)
        .with_rule("path", "~/.ssh/*", Action::Deny)
        .with_rule("bash", "git *", Action::Allow)
        .with_rule("bash", "git push --force *", Action::Deny);
    for number in 0..rules {
        let action = if number % 10 == 0 { Action::Deny } else { Action::Allow };
        layer = layer.with_rule("bash", &format!("tool{number} run *"), action);
    }
    let config = Arc::new(Arc::new(Config::from_layers([layer])));
    Gate::new(
        config,
        Arc::new(SessionRules::in_memory()),
        Arc::new(EmptyDisk),
        Workspace::new("/h/project", "/h"),
    )
}

fn line(piece: &str, length: usize) -> ToolCall {
    let mut line = if piece.contains(';') { String::new() } else { "cat ".to_owned() };
    for number in 0.. {
        if line.len() >= length {
            break;
        }
        line.push_str(&piece.replace('#', &number.to_string()));
    }
    ToolCall::bash(line)
}

fn calls(criterion: &mut Criterion) {
    let gate = gate(50);
    let calls = [
        (
            "read",
            ToolCall::new(
                "read",
                [Operation::File { tool: FileTool::Read, path: "src/main.rs".into() }],
            ),
        ),
        ("simple", ToolCall::bash("git status")),
        ("pipeline", ToolCall::bash("cd src && grep -rn 'fn main' . | sort | head -20")),
        (
            "loop",
            ToolCall::bash("for f in a b c; do timeout 5 bash -c \"wc -l $f\" > $f.out; done"),
        ),
    ];
    for (name, call) in &calls {
        criterion.bench_function(&format!("call/{name}"), |bencher| {
            bencher.iter(|| gate.judge(black_box(call)))
        });
    }
}

fn lengths(criterion: &mut Criterion) {
    let gate = gate(50);
    let mut group = criterion.benchmark_group("length");
    group.sample_size(10).sampling_mode(criterion::SamplingMode::Flat);
    for (name, piece) in SHAPES {
        for length in [10_000, 100_000, 1_000_000] {
            let call = line(piece, length);
            group.throughput(Throughput::Bytes(length as u64));
            group.bench_function(BenchmarkId::new(name, length), |bencher| {
                bencher.iter(|| gate.judge(black_box(&call)))
            });
        }
    }
}

fn rules(criterion: &mut Criterion) {
    let call = ToolCall::bash("git status && ls src");
    for count in [50, 500, 5_000] {
        let gate = gate(count);
        criterion.bench_function(&format!("rules/{count}"), |bencher| {
            bencher.iter(|| gate.judge(black_box(&call)))
        });
    }
}

criterion_group!(benches, calls, lengths, rules);
criterion_main!(benches);
