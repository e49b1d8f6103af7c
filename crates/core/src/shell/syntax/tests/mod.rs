mod corpus;
mod grammar;
mod limits;
mod refusals;
mod render;
mod spans;
