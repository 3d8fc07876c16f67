//! Turns a list of rules into a seccomp program. The first rule that matches a system call decides it.

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_LD, BPF_RET, BPF_W, c_int, c_long, sock_filter};

/// How the kernel names this architecture. All of these are little-endian, and number their newer calls alike.
pub(super) const ARCHITECTURE: Option<u32> = match () {
    () if cfg!(target_endian = "big") => None,
    () if cfg!(target_arch = "x86_64") => Some(0xC000_003E),
    () if cfg!(target_arch = "aarch64") => Some(0xC000_00B7),
    () if cfg!(target_arch = "riscv64") => Some(0xC000_00F3),
    () => None,
};

// Where things lie in `seccomp_data`.
const NUMBER_AT: u32 = 0;
const ARCHITECTURE_AT: u32 = 4;
const ARGUMENTS_AT: u32 = 16;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Fail(c_int),
    AskSupervisor,
}

/// A comparison of 32 bits of an argument: its low half, which is all that the kernel reads of an `int`.
#[derive(Clone, Copy)]
pub(super) struct Test {
    at: u32,
    mask: u32,
    value: u32,
    is_equal: bool,
}

impl Test {
    pub(super) fn is(argument: u32, value: c_int) -> Test {
        Test { at: ARGUMENTS_AT + 8 * argument, mask: u32::MAX, value: value.cast_unsigned(), is_equal: true }
    }

    pub(super) fn is_not(argument: u32, value: c_int) -> Test {
        Test { is_equal: false, ..Test::is(argument, value) }
    }

    pub(super) fn has_any(argument: u32, flags: c_int) -> Test {
        Test::is_not(argument, 0).masked(flags)
    }

    pub(super) fn masked(self, mask: c_int) -> Test {
        Test { mask: mask.cast_unsigned(), ..self }
    }
}

pub(super) struct Program(Vec<sock_filter>);

impl Program {
    /// Calls numbered above `newest` look as they do on an older kernel. That takes in x86-64's second number for every
    /// call, which has bit 30 set. A call by another architecture's numbers ends the process.
    pub(super) fn knowing_up_to(newest: c_long) -> Program {
        Program(vec![
            load(ARCHITECTURE_AT),
            jump(BPF_JEQ, ARCHITECTURE.unwrap_or_default(), 1, 0),
            step(BPF_RET, libc::SECCOMP_RET_KILL_PROCESS),
            load(NUMBER_AT),
            jump(BPF_JGT, newest as u32, 0, 1),
            decide(Action::Fail(libc::ENOSYS)),
        ])
    }

    /// `call` meets `action` if it passes all of `tests`.
    pub(super) fn add(&mut self, call: c_long, tests: &[Test], action: Action) {
        // Built backwards, so that each jump knows how far it is to the end. Between rules the number is loaded.
        let mut block = vec![decide(action)];
        for test in tests {
            let to_end = block.len() as u8;
            let (if_equal, if_not) = if test.is_equal { (0, to_end) } else { (to_end, 0) };
            block.push(jump(BPF_JEQ, test.value, if_equal, if_not));
            block.extend((test.mask != u32::MAX).then(|| step(BPF_ALU | BPF_AND, test.mask)));
            block.push(load(test.at));
        }
        block.reverse();
        block.extend((!tests.is_empty()).then(|| load(NUMBER_AT)));
        self.0.push(jump(BPF_JEQ, call as u32, 0, block.len() as u8));
        self.0.append(&mut block);
    }

    pub(super) fn allowing_the_rest(mut self) -> Vec<sock_filter> {
        self.0.push(step(BPF_RET, libc::SECCOMP_RET_ALLOW));
        self.0
    }
}

fn step(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn load(at: u32) -> sock_filter {
    step(BPF_LD | BPF_W | BPF_ABS, at)
}

fn jump(comparison: u32, value: u32, skip_if_so: u8, skip_if_not: u8) -> sock_filter {
    sock_filter { jt: skip_if_so, jf: skip_if_not, ..step(BPF_JMP | comparison, value) }
}

fn decide(action: Action) -> sock_filter {
    match action {
        Action::Fail(error) => step(BPF_RET, libc::SECCOMP_RET_ERRNO | error.cast_unsigned()),
        Action::AskSupervisor => step(BPF_RET, libc::SECCOMP_RET_USER_NOTIF),
    }
}
