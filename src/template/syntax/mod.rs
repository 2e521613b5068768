//! The syntax tree of a Go template. It accepts and rejects what Go's parser does.

mod lexer;
mod literal;
mod parser;

use std::collections::HashMap;

pub use self::parser::parse;
use super::{functions::Function, value::Bytes};

pub type Name = Box<str>;

pub struct Tree {
    pub root: Vec<Node>,
    /// From `define` and `block`.
    pub named: HashMap<Bytes, Vec<Node>>,
}

pub enum Node {
    Text(Box<str>),
    Action(Pipeline),
    /// `if`, or with `moves_dot` `with`, and each `else if` or `else with` that follows.
    Choice {
        moves_dot: bool,
        branches: Vec<Branch>,
        otherwise: Vec<Node>,
    },
    Range {
        each: Branch,
        otherwise: Vec<Node>,
    },
    Include {
        at: usize,
        name: Bytes,
        dot: Option<Pipeline>,
    },
    Break,
    Continue,
}

pub struct Branch {
    pub head: Pipeline,
    pub body: Vec<Node>,
}

pub struct Pipeline {
    /// A byte offset in the source, like every `at`.
    pub at: usize,
    pub variables: Vec<Name>,
    /// `=` rather than `:=`.
    pub assigns: bool,
    pub commands: Vec<Command>,
}

pub struct Command {
    pub first: Operand,
    pub arguments: Vec<Operand>,
}

/// A term and the fields taken from it: `.a.b` is the dot with two fields.
pub struct Operand {
    pub at: usize,
    pub term: Term,
    pub fields: Vec<Name>,
}

pub enum Term {
    Dot,
    Literal(Literal),
    Variable(Name),
    Function(Name, Function),
    Group(Pipeline),
}

#[derive(Clone, PartialEq)]
pub enum Literal {
    Nil,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(Bytes),
}
