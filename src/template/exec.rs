//! Runs a Go template's tree.

use super::{
    MissingKey,
    budget::{self, Budget},
    error::{Error, ErrorKind, Result},
    format,
    functions::{self, Call, Function},
    syntax::{Branch, Literal, Node, Operand, Pipeline, Term, Tree},
    value::{IntType, Value},
};

/// Blocks and `template` calls within one another.
const MAX_DEPTH: usize = 200;

pub fn render(tree: &Tree, source: &str, dot: &Value, missing_key: MissingKey, budget: &Budget) -> Result<String> {
    let out = Vec::with_capacity(source.len() + 16);
    let mut run = Run { tree, source, missing_key, budget, out, root: dot.clone(), variables: Vec::new(), depth: 0 };
    run.nodes(&tree.root, dot)?;
    Ok(format::lossy(run.out))
}

struct Run<'a> {
    tree: &'a Tree,
    source: &'a str,
    missing_key: MissingKey,
    budget: &'a Budget,
    out: Vec<u8>,
    /// `$`, unless a variable of that name hides it.
    root: Value,
    variables: Vec<(&'a str, Value)>,
    depth: usize,
}

#[derive(PartialEq)]
enum Flow {
    Onward,
    Break,
    Continue,
}

impl<'a> Run<'a> {
    /// Variables declared here end here.
    fn nodes(&mut self, nodes: &'a [Node], dot: &Value) -> Result<Flow> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::limit(format!("templates call one another more than {MAX_DEPTH} deep")));
        }
        let (outer_variables, mut flow) = (self.variables.len(), Flow::Onward);
        for node in nodes {
            flow = self.node(node, dot)?;
            budget::check_text(self.out.len())?;
            if flow != Flow::Onward {
                break;
            }
        }
        self.variables.truncate(outer_variables);
        self.depth -= 1;
        Ok(flow)
    }

    fn node(&mut self, node: &'a Node, dot: &Value) -> Result<Flow> {
        self.budget.steps(1)?;
        let (source, outer_variables) = (self.source, self.variables.len());
        let flow = match node {
            Node::Text(text) => {
                self.out.extend_from_slice(text.as_bytes());
                Flow::Onward
            }
            Node::Action(action) => return self.action(action, dot).map_err(|error| error.at(source, action.at)),
            Node::Include { at, name, dot: head } => {
                return self.include(name, head.as_ref(), dot).map_err(|error| error.at(source, *at));
            }
            Node::Choice { moves_dot, branches, otherwise } => self.choose(*moves_dot, branches, otherwise, dot)?,
            Node::Range { each, otherwise } => {
                self.range(each, otherwise, dot).map_err(|error| error.at(source, each.head.at))?
            }
            Node::Break => Flow::Break,
            Node::Continue => Flow::Continue,
        };
        self.variables.truncate(outer_variables);
        Ok(flow)
    }

    fn action(&mut self, action: &'a Pipeline, dot: &Value) -> Result<Flow> {
        match self.pipeline(action, dot)? {
            _ if !action.variables.is_empty() => {}
            Value::Missing => self.out.extend_from_slice(b"<no value>"),
            value if value.is_shuffled() => return Err(functions::random_order()),
            value => {
                self.budget.walk(&value)?;
                format::plain(&mut self.out, &value);
            }
        }
        Ok(Flow::Onward)
    }

    fn choose(&mut self, moves_dot: bool, branches: &'a [Branch], otherwise: &'a [Node], dot: &Value) -> Result<Flow> {
        for branch in branches {
            let value = self.pipeline(&branch.head, dot)?;
            if value.is_true() {
                return self.nodes(&branch.body, if moves_dot { &value } else { dot });
            }
        }
        self.nodes(otherwise, dot)
    }

    fn range(&mut self, each: &'a Branch, otherwise: &'a [Node], dot: &Value) -> Result<Flow> {
        let ran = match self.pipeline(&each.head, dot)? {
            Value::Missing => false,
            value if value.is_shuffled() => return Err(functions::random_order()),
            Value::List(list) => {
                self.repeat(each, list.items.iter().enumerate().map(|(at, item)| (Value::int(at), item.held())))?
            }
            Value::Dict(dict) => {
                // The body may change the map.
                let entries = dict.entries().clone();
                self.budget.steps(entries.len())?;
                self.repeat(each, entries.into_iter().map(|(key, item)| (Value::Text(key), item.held())))?
            }
            Value::Int(count, int_type) if each.head.variables.len() < 2 => {
                self.repeat(each, (0..count).map(|at| (Value::Missing, Value::Int(at, int_type))))?
            }
            other => {
                return Err(Error::failed(format!("range can't iterate over a value of type {}", other.type_name())));
            }
        };
        // In Go a `break` in the `else` part ends this range, not the one around it.
        Ok(if ran || self.nodes(otherwise, dot)? != Flow::Continue { Flow::Onward } else { Flow::Continue })
    }

    /// Whether there was anything to repeat for.
    fn repeat(&mut self, each: &'a Branch, entries: impl Iterator<Item = (Value, Value)>) -> Result<bool> {
        let mut ran = false;
        for (key, item) in entries {
            ran = true;
            self.budget.steps(1)?;
            for (name, value) in each.head.variables.iter().rev().zip([item.clone(), key]) {
                *self.variable(name)? = value;
            }
            if self.nodes(&each.body, &item)? == Flow::Break {
                break;
            }
        }
        Ok(ran)
    }

    fn include(&mut self, name: &[u8], head: Option<&'a Pipeline>, dot: &Value) -> Result<Flow> {
        let undefined = || Error::failed(format!("template {:?} not defined", String::from_utf8_lossy(name)));
        let body = self.tree.named.get(name).ok_or_else(undefined)?;
        let dot = head.map_or(Ok(Value::Missing), |head| self.pipeline(head, dot))?;
        let caller = (std::mem::replace(&mut self.root, dot.clone()), std::mem::take(&mut self.variables));
        let flow = self.nodes(body, &dot)?;
        (self.root, self.variables) = caller;
        Ok(flow)
    }

    fn variable(&mut self, name: &str) -> Result<&mut Value> {
        self.budget.bytes(self.variables.len())?;
        match self.variables.iter_mut().rfind(|(each, _)| *each == name) {
            Some((_, value)) => Ok(value),
            None if name == "$" => Ok(&mut self.root),
            None => Err(Error::failed(format!("undefined variable: {name}"))),
        }
    }

    fn pipeline(&mut self, pipeline: &'a Pipeline, dot: &Value) -> Result<Value> {
        let mut piped = None;
        for command in &pipeline.commands {
            if matches!(command.first.term, Term::Literal(Literal::Nil)) {
                return Err(Error::failed("nil is not a command").at(self.source, pipeline.at));
            }
            let value = self.operand(&command.first, &command.arguments, piped, dot)?;
            piped = Some(if value.is_null() { Value::Missing } else { value });
        }
        let value = piped.unwrap_or(Value::Missing);
        for name in &pipeline.variables {
            if pipeline.assigns {
                *self.variable(name)? = value.clone();
            } else {
                self.variables.push((name, value.clone()));
            }
        }
        Ok(value)
    }

    /// The arguments go to the last field, as a method, or else to the term, as a function.
    fn operand(
        &mut self,
        operand: &'a Operand,
        arguments: &'a [Operand],
        piped: Option<Value>,
        dot: &Value,
    ) -> Result<Value> {
        let value = self.budget.steps(1).and_then(|()| match operand.fields.split_last() {
            None => self.term(&operand.term, arguments, piped, dot),
            Some((last, before)) => {
                let start = self.term(&operand.term, &[], None, dot)?;
                let receiver =
                    before.iter().try_fold(start, |receiver, name| self.field(receiver, name, &[], None, dot))?;
                self.field(receiver, last, arguments, piped, dot)
            }
        });
        value.map_err(|error| error.at(self.source, operand.at))
    }

    fn term(&mut self, term: &'a Term, arguments: &'a [Operand], piped: Option<Value>, dot: &Value) -> Result<Value> {
        match term {
            Term::Function(_, Function::ShortCircuit { stops_at }) => {
                self.first_with_truth(*stops_at, arguments, piped, dot)
            }
            Term::Function(name, Function::Eager(function)) => {
                let values = self.arguments(arguments, piped, dot)?;
                Call::new(arguments, &values, self.budget).run(name, function)
            }
            _ if !arguments.is_empty() || piped.is_some() => Err(Error::failed("can't give argument to non-function")),
            Term::Dot => Ok(dot.clone()),
            Term::Variable(name) => self.variable(name).cloned(),
            Term::Group(pipeline) => self.pipeline(pipeline, dot),
            Term::Literal(literal) => constant(literal),
        }
    }

    fn arguments(&mut self, arguments: &'a [Operand], piped: Option<Value>, dot: &Value) -> Result<Vec<Value>> {
        let mut values = Vec::with_capacity(arguments.len() + 1);
        for argument in arguments {
            values.push(self.operand(argument, &[], None, dot)?);
        }
        values.extend(piped);
        Ok(values)
    }

    /// `and` and `or`, which evaluate no more than they need.
    fn first_with_truth(
        &mut self,
        truth: bool,
        arguments: &'a [Operand],
        piped: Option<Value>,
        dot: &Value,
    ) -> Result<Value> {
        let mut last = None;
        for argument in arguments {
            let value = self.operand(argument, &[], None, dot)?;
            if value.is_true() == truth {
                return Ok(value);
            }
            last = Some(value);
        }
        piped.or(last).ok_or_else(|| Error::failed("wrong number of arguments: want at least 1"))
    }

    fn field(
        &mut self,
        receiver: Value,
        name: &str,
        arguments: &'a [Operand],
        piped: Option<Value>,
        dot: &Value,
    ) -> Result<Value> {
        match (&receiver, self.missing_key) {
            (Value::Missing, MissingKey::Error) => Err(Error::failed(format!("nil data; no entry for key {name:?}"))),
            (Value::Missing, _) => Ok(Value::Missing),
            (Value::Nil, _) => Err(Error::failed(format!("nil pointer evaluating interface {{}}.{name}"))),
            (Value::Dict(_), _) if !arguments.is_empty() || piped.is_some() => {
                Err(Error::failed(format!("{name} is not a method but has arguments")))
            }
            (Value::Dict(dict), missing_key) => match (dict.get(name.as_bytes()), missing_key) {
                (Some(value), _) => Ok(value),
                (None, MissingKey::NoValue) => Ok(Value::Missing),
                (None, MissingKey::Zero) => Ok(dict.zero()),
                (None, MissingKey::Error) => {
                    Err(Error::new(ErrorKind::MissingKey, format!("map has no entry for key {name:?}")))
                }
            },
            _ => {
                let method = functions::method(&receiver, name)?;
                let mut values = self.arguments(arguments, piped, dot)?;
                values.push(receiver);
                Call::new(arguments, &values, self.budget).run(name, &method)
            }
        }
    }
}

fn constant(literal: &Literal) -> Result<Value> {
    Ok(match literal {
        Literal::Nil => Value::Missing,
        Literal::Bool(truth) => Value::Bool(*truth),
        Literal::Int(int) => {
            Value::Int((*int).try_into().map_err(|_| Error::failed(format!("{int} overflows int")))?, IntType::Int)
        }
        Literal::Float(float) => Value::Float(*float),
        Literal::Text(text) => Value::Text(text.clone()),
    })
}
