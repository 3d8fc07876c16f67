//! What a call would lose, saving it first, and putting it back.
