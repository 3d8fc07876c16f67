//! The outline of a list, and the tree that the grammar makes of it.
//!
//! `if test -f a; then cat a | wc; fi` has the outline `if x; then x | x; fi` and three parts. Each part goes back in
//! the place of its `x`. A part that finds no place is appended, so no fault of the grammar can lose a command.

use std::iter::Peekable;
use std::vec::IntoIter;

use shuck_ast::{BinaryOp, CaseCommand, CaseTerminator, Command, CompoundCommand, Stmt, StmtSeq, StmtTerminator};
use shuck_parser::parser::Parser;

use crate::redirect::Heredoc;
use crate::{CaseArm, Link, Node, Redirect, Word};

/// What a placeholder stands for.
pub(crate) enum Part {
    Leaf(Node),
    /// Those of a compound command.
    Redirects(Vec<Redirect>),
    /// The variable and the items.
    Loop(String, Vec<Word>),
    /// The subject of a `case`, or the patterns of an arm.
    Words(Vec<Word>),
    Function(String),
}

struct AwaitedBody {
    heredoc: Heredoc,
    part: usize,
    redirect: usize,
}

/// The length of an outline at some moment.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    text: usize,
    parts: usize,
}

#[derive(Default)]
pub(crate) struct Outline {
    text: String,
    parts: Vec<Part>,
    awaited: Vec<AwaitedBody>,
    is_abandoned: bool,
}

impl Outline {
    pub(crate) fn write(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub(crate) fn push(&mut self, part: Part) {
        self.parts.push(part);
    }

    /// Adds a finished compound command, with a placeholder that is compound too.
    pub(crate) fn push_compound(&mut self, node: Node) {
        self.push(Part::Leaf(node));
        self.write("{ x\n} ");
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty() && self.parts.is_empty()
    }

    pub(crate) fn place(&self) -> Place {
        Place { text: self.text.len(), parts: self.parts.len() }
    }

    /// Nests the compound command that began at `start` now, unless it still waits for a heredoc.
    pub(crate) fn fold(&mut self, start: Place) {
        if self.is_abandoned || self.awaited.last().is_some_and(|awaited| awaited.part >= start.parts) {
            return;
        }
        let (text, parts) = (self.text.split_off(start.text), self.parts.split_off(start.parts));
        let (node, is_nested) = Self { text, parts, ..Self::default() }.into_tree();
        self.is_abandoned = !is_nested;
        self.push_compound(node);
    }

    /// Gives up on nesting, after a syntax error.
    pub(crate) fn abandon(&mut self) {
        self.is_abandoned = true;
    }

    /// Notes that this `redirect` of the next part is a heredoc.
    pub(crate) fn await_body(&mut self, heredoc: Heredoc, redirect: usize) {
        self.awaited.push(AwaitedBody { heredoc, part: self.parts.len(), redirect });
    }

    pub(crate) fn awaits_body(&self) -> bool {
        !self.awaited.is_empty()
    }

    pub(crate) fn fill_bodies(&mut self, mut read: impl FnMut(&Heredoc) -> Word) {
        for awaited in self.awaited.drain(..) {
            if let Some(Part::Leaf(Node::Command(crate::Command { redirects, .. })) | Part::Redirects(redirects)) =
                self.parts.get_mut(awaited.part)
                && let Some(redirect) = redirects.get_mut(awaited.redirect)
            {
                redirect.word = read(&awaited.heredoc);
            }
        }
    }

    /// The tree, and whether it is nested as written rather than a mere sequence of the parts.
    pub(crate) fn into_tree(self) -> (Node, bool) {
        let mut builder = Builder { parts: self.parts.into_iter().peekable(), fits: !self.is_abandoned };
        let mut nodes = Vec::new();
        let has_structure = self.text.bytes().any(|byte| !matches!(byte, b'x' | b' ' | b'\n'));
        if builder.fits && has_structure {
            let parsed = Parser::with_fuel(&self.text, usize::MAX).parse();
            if parsed.is_ok() {
                nodes.push(builder.sequence(&parsed.file.body));
            }
            builder.fits &= builder.parts.peek().is_none();
        }
        nodes.extend(builder.parts.map(Part::into_loose_node));
        (sequence(nodes), builder.fits)
    }
}

impl Part {
    fn into_loose_node(self) -> Node {
        match self {
            Self::Leaf(node) => node,
            Self::Redirects(redirects) => Node::Redirected { body: Box::new(nothing()), redirects },
            Self::Loop(variable, items) => Node::For { variable, items, body: Box::new(nothing()) },
            Self::Words(words) => Node::Test(words),
            Self::Function(_) => nothing(),
        }
    }
}

fn nothing() -> Node {
    Node::Sequence(Vec::new())
}

pub(crate) fn sequence(nodes: Vec<Node>) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(Node::Sequence, |[node]| node)
}

/// Walks the grammar's tree in the order of the text, taking a part for each placeholder.
struct Builder {
    parts: Peekable<IntoIter<Part>>,
    fits: bool,
}

impl Builder {
    /// The next part, if it is of the kind that `pick` wants.
    fn take<T>(&mut self, pick: impl FnOnce(Part) -> Result<T, Part>) -> Option<T> {
        let picked = self.parts.next_if_map(pick);
        self.fits &= picked.is_some();
        picked
    }

    fn words(&mut self) -> Vec<Word> {
        self.take(|part| if let Part::Words(words) = part { Ok(words) } else { Err(part) }).unwrap_or_default()
    }

    fn misfit(&mut self) -> Node {
        self.fits = false;
        nothing()
    }

    fn sequence(&mut self, list: &StmtSeq) -> Node {
        sequence(list.stmts.iter().map(|statement| self.statement(statement)).collect())
    }

    fn boxed(&mut self, list: &StmtSeq) -> Box<Node> {
        Box::new(self.sequence(list))
    }

    fn statement(&mut self, statement: &Stmt) -> Node {
        let mut node = self.command(statement);
        if !statement.redirects.is_empty() {
            let redirects = self.take(|part| if let Part::Redirects(all) = part { Ok(all) } else { Err(part) });
            node = Node::Redirected { body: Box::new(node), redirects: redirects.unwrap_or_default() };
        }
        if statement.negated {
            node = Node::Not(Box::new(node));
        }
        if matches!(statement.terminator, Some(StmtTerminator::Background(_))) {
            node = Node::Background(Box::new(node));
        }
        node
    }

    fn command(&mut self, statement: &Stmt) -> Node {
        match &statement.command {
            Command::Simple(_) => {
                self.take(|part| if let Part::Leaf(node) = part { Ok(node) } else { Err(part) }).unwrap_or_else(nothing)
            }
            Command::Binary(binary) => self.operands(statement, link(binary.op).is_some()),
            Command::Compound(compound) => self.compound(compound),
            Command::Function(function) => {
                let name = self.take(|part| if let Part::Function(name) = part { Ok(name) } else { Err(part) });
                Node::Function { name: name.unwrap_or_default(), body: Box::new(self.statement(&function.body)) }
            }
            _ => self.misfit(),
        }
    }

    /// Flattens a chain or a pipeline, which the grammar nests to the left.
    fn operands(&mut self, mut first: &Stmt, is_chain: bool) -> Node {
        let mut rest = Vec::new();
        while let Command::Binary(binary) = &first.command
            && link(binary.op).is_some() == is_chain
        {
            rest.push((link(binary.op), &*binary.right));
            first = &binary.left;
        }
        let first = self.statement(first);
        let rest = rest.into_iter().rev().map(|(link, operand)| (link.unwrap_or(Link::And), self.statement(operand)));
        if is_chain {
            Node::Chain { first: Box::new(first), rest: rest.collect() }
        } else {
            Node::Pipeline(std::iter::once(first).chain(rest.map(|(_, stage)| stage)).collect())
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Node {
        match compound {
            CompoundCommand::BraceGroup(list) => self.sequence(list),
            CompoundCommand::Subshell(list) => Node::Subshell(self.boxed(list)),
            CompoundCommand::Coproc(coprocess) => Node::Background(Box::new(self.statement(&coprocess.body))),
            CompoundCommand::If(clause) => {
                let others = clause.elif_branches.iter().map(|(condition, body)| (condition, body));
                let arms = std::iter::once((&clause.condition, &clause.then_branch)).chain(others);
                let arms = arms.map(|(condition, body)| (self.sequence(condition), self.sequence(body))).collect();
                Node::If { arms, otherwise: clause.else_branch.as_ref().map(|list| self.boxed(list)) }
            }
            CompoundCommand::While(clause) => {
                Node::While { condition: self.boxed(&clause.condition), body: self.boxed(&clause.body) }
            }
            CompoundCommand::Until(clause) => {
                let condition = Box::new(Node::Not(self.boxed(&clause.condition)));
                Node::While { condition, body: self.boxed(&clause.body) }
            }
            CompoundCommand::For(clause) => {
                let header =
                    self.take(|part| if let Part::Loop(name, all) = part { Ok((name, all)) } else { Err(part) });
                let (variable, items) = header.unwrap_or_default();
                Node::For { variable, items, body: self.boxed(&clause.body) }
            }
            CompoundCommand::Case(clause) => self.case(clause),
            _ => self.misfit(),
        }
    }

    fn case(&mut self, clause: &CaseCommand) -> Node {
        let subject = self.words().pop().unwrap_or_default();
        let arms = clause.cases.iter().map(|arm| CaseArm {
            patterns: self.words(),
            body: self.sequence(&arm.body),
            falls_through: arm.terminator != CaseTerminator::Break,
        });
        Node::Case { subject, arms: arms.collect() }
    }
}

/// The link of a chain, or `None` for a pipe.
fn link(operator: BinaryOp) -> Option<Link> {
    match operator {
        BinaryOp::And => Some(Link::And),
        BinaryOp::Or => Some(Link::Or),
        BinaryOp::Pipe | BinaryOp::PipeAll => None,
    }
}
