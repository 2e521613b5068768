//! Builds the tree, checking on the way that every function and variable exists.

use std::collections::HashMap;

use super::{
    Branch, Command, Literal, Name, Node, Operand, Pipeline, Term, Tree,
    lexer::{self, Lexeme, Token, malformed},
};
use crate::template::{
    error::{Error, Result},
    functions,
    value::Bytes,
};

const MAX_NESTING: usize = 100;

pub fn parse(source: &str) -> Result<Tree> {
    let lexemes = lexer::scan(source)?;
    let mut parser = Parser {
        lexemes: &lexemes,
        next: 0,
        variables: Vec::new(),
        in_range: false,
        nesting: 0,
        named: HashMap::new(),
    };
    match parser.nodes().and_then(|root| parser.expect(&Token::End).map(|()| root)) {
        Ok(root) => Ok(Tree { root, named: parser.named }),
        Err(error) => Err(error.at(source, parser.peek(0).at)),
    }
}

struct Parser<'a> {
    /// Never empty: the last is `End`.
    lexemes: &'a [Lexeme<'a>],
    next: usize,
    variables: Vec<&'a str>,
    in_range: bool,
    nesting: usize,
    named: HashMap<Bytes, Vec<Node>>,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &'a Lexeme<'a> {
        &self.lexemes[(self.next + ahead).min(self.lexemes.len() - 1)]
    }

    fn take(&mut self, token: &Token) -> bool {
        let found = self.peek(0).token == *token;
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, token: &Token) -> Result<()> {
        if self.take(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> Error {
        match self.peek(0) {
            Lexeme { token: Token::End, .. } => malformed("unexpected end of the template: {{end}} is missing"),
            Lexeme { token: Token::Close, .. } => malformed("unexpected end of the action"),
            Lexeme { written, .. } => malformed(format!("unexpected {written}")),
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(Error::limit(format!("the template is nested more than {MAX_NESTING} deep")));
        }
        let parsed = parse(self)?;
        self.nesting -= 1;
        Ok(parsed)
    }

    /// Stops before `else`, `end` or the end of the template.
    fn nodes(&mut self) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        loop {
            match self.peek(0).token {
                Token::Text(text) => {
                    nodes.extend((!text.is_empty()).then(|| Node::Text(text.into())));
                    self.next += 1;
                }
                Token::Open => self.next += 1,
                Token::Word("else" | "end") | Token::End => return Ok(nodes),
                Token::Word("define") if self.nesting == 0 => self.define()?,
                _ => nodes.push(self.nested(Self::action)?),
            }
        }
    }

    fn action(&mut self) -> Result<Node> {
        let outer_variables = self.variables.len();
        let node = match self.peek(0).token {
            Token::Word(word @ ("if" | "with")) => self.choice(word)?,
            Token::Word("range") => self.range()?,
            Token::Word(word @ ("template" | "block")) => return self.include(word == "block"),
            Token::Word(word @ ("break" | "continue")) => self.jump(word)?,
            _ => return self.pipeline(&Token::Close, 1).map(Node::Action),
        };
        self.variables.truncate(outer_variables);
        Ok(node)
    }

    fn choice(&mut self, word: &'a str) -> Result<Node> {
        let (mut branches, mut otherwise) = (Vec::new(), Vec::new());
        while self.take(&Token::Word(word)) {
            branches.push(Branch { head: self.pipeline(&Token::Close, 1)?, body: self.nodes()? });
            if self.peek(0).token == Token::Word("else") && self.peek(1).token == Token::Word(word) {
                self.next += 1;
            } else {
                otherwise = self.otherwise()?;
                break;
            }
        }
        Ok(Node::Choice { moves_dot: word == "with", branches, otherwise })
    }

    fn range(&mut self) -> Result<Node> {
        self.next += 1;
        let head = self.pipeline(&Token::Close, 2)?;
        let was_in_range = std::mem::replace(&mut self.in_range, true);
        let body = self.nodes()?;
        self.in_range = was_in_range;
        Ok(Node::Range { each: Branch { head, body }, otherwise: self.otherwise()? })
    }

    /// An optional `else` part, and the `end`.
    fn otherwise(&mut self) -> Result<Vec<Node>> {
        let nodes = if self.take(&Token::Word("else")) {
            self.expect(&Token::Close)?;
            self.nodes()?
        } else {
            Vec::new()
        };
        self.end().map(|()| nodes)
    }

    fn end(&mut self) -> Result<()> {
        self.expect(&Token::Word("end"))?;
        self.expect(&Token::Close)
    }

    fn jump(&mut self, word: &str) -> Result<Node> {
        if !self.in_range {
            return Err(malformed(format!("{{{{{word}}}}} outside {{{{range}}}}")));
        }
        self.next += 1;
        self.expect(&Token::Close)?;
        Ok(if word == "break" { Node::Break } else { Node::Continue })
    }

    /// Skips the keyword, and reads the quoted name after it.
    fn template_name(&mut self) -> Result<Bytes> {
        self.next += 1;
        let Token::Literal(Literal::Text(name)) = &self.peek(0).token else { return Err(self.unexpected()) };
        self.next += 1;
        Ok(name.clone())
    }

    fn define(&mut self) -> Result<()> {
        let name = self.template_name()?;
        self.expect(&Token::Close)?;
        self.nested(|parser| parser.definition(name))
    }

    fn include(&mut self, defines: bool) -> Result<Node> {
        let (at, name) = (self.peek(0).at, self.template_name()?);
        let dot = if !defines && self.take(&Token::Close) { None } else { Some(self.pipeline(&Token::Close, 1)?) };
        if defines {
            self.definition(name.clone())?;
        }
        Ok(Node::Include { at, name, dot })
    }

    /// A named template's body, which sees nothing of its surroundings. A blank one gives way to another.
    fn definition(&mut self, name: Bytes) -> Result<()> {
        let outside = (std::mem::take(&mut self.variables), std::mem::take(&mut self.in_range));
        let body = self.nodes()?;
        (self.variables, self.in_range) = outside;
        let is_blank =
            |nodes: &[Node]| nodes.iter().all(|node| matches!(node, Node::Text(text) if text.trim().is_empty()));
        if self.named.get(&name).is_none_or(|earlier| is_blank(earlier)) {
            self.named.insert(name, body);
        } else if !is_blank(&body) {
            return Err(malformed(format!("multiple definition of template {:?}", String::from_utf8_lossy(&name))));
        }
        self.end()
    }

    fn pipeline(&mut self, closer: &Token, most_variables: usize) -> Result<Pipeline> {
        let at = self.peek(0).at;
        let (variables, assigns) = self.declaration(most_variables);
        let mut commands = vec![self.command()?];
        while self.take(&Token::Sign("|")) && self.peek(0).token != *closer {
            if matches!(self.peek(0).token, Token::Dot | Token::Literal(_)) {
                return Err(malformed(format!("non executable command in pipeline stage {}", commands.len() + 1)));
            }
            commands.push(self.command()?);
        }
        self.expect(closer)?;
        Ok(Pipeline { at, variables, assigns, commands })
    }

    fn declaration(&mut self, most_variables: usize) -> (Vec<Name>, bool) {
        use Token::{Sign, Variable};
        let (names, sign) = match [0, 1, 2, 3].map(|ahead| &self.peek(ahead).token) {
            [Variable(name), Sign(sign @ (":=" | "=")), ..] => (vec![*name], *sign),
            [Variable(key), Sign(","), Variable(item), Sign(sign @ (":=" | "="))] if most_variables == 2 => {
                (vec![*key, *item], *sign)
            }
            _ => (Vec::new(), ""),
        };
        self.next += 2 * names.len();
        self.variables.extend(&names);
        (names.into_iter().map(Name::from).collect(), sign == "=")
    }

    fn command(&mut self) -> Result<Command> {
        let (first, mut arguments) = (self.operand()?, Vec::new());
        while self.peek(0).follows_space && !matches!(self.peek(0).token, Token::Close | Token::Sign(")" | "|")) {
            arguments.push(self.operand()?);
        }
        Ok(Command { first, arguments })
    }

    fn operand(&mut self) -> Result<Operand> {
        let Lexeme { at, token, .. } = self.peek(0);
        let mut fields = Vec::new();
        let term = match token {
            Token::Sign("(") => {
                self.next += 1;
                Term::Group(self.nested(|parser| parser.pipeline(&Token::Sign(")"), 1))?)
            }
            Token::Field(name) => {
                fields.push(Name::from(*name));
                self.next += 1;
                Term::Dot
            }
            _ => self.single_term()?,
        };
        while let Lexeme { token: Token::Field(name), follows_space: false, .. } = self.peek(0) {
            if matches!(token, Token::Dot | Token::Literal(_)) {
                return Err(self.unexpected());
            }
            fields.push(Name::from(*name));
            self.next += 1;
        }
        Ok(Operand { at: *at, term, fields })
    }

    fn single_term(&mut self) -> Result<Term> {
        let term = match &self.peek(0).token {
            Token::Dot => Term::Dot,
            Token::Literal(literal) => Term::Literal(literal.clone()),
            Token::Variable(name) if *name == "$" || self.variables.contains(name) => Term::Variable(Name::from(*name)),
            Token::Variable(name) => return Err(malformed(format!("undefined variable {name:?}"))),
            Token::Word(name) => {
                let function =
                    functions::find(name).ok_or_else(|| malformed(format!("function {name:?} not defined")))?;
                Term::Function(Name::from(*name), function)
            }
            _ => return Err(self.unexpected()),
        };
        self.next += 1;
        Ok(term)
    }
}
