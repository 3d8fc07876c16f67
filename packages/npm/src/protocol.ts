// The objects of the protocol. They may gain keys.

export type Level = "read" | "write" | "destructive";
export type Mode = "safe" | "plan" | "cautious" | "auto" | "skip-approvals" | "autopilot" | "yolo";

/** `true` is "once", and `no` holds words for the model. With "nobody", the refusal carries an id to approve. */
export type Answer = boolean | "once" | "session" | "always" | "disposable" | "nobody" | { no: string };

export interface Decision {
  verdict: "allow" | "ask" | "deny";
  level: Level;
  step: string;
  reason: string;
}

/** Its text is escaped and masked, and so safe to print. */
export interface Question {
  tool: string;
  level: Level;
  directory: string;
  text: string;
  reasons: string[];
  stakes: string | null;
  offers: { answer: "session" | "always" | "disposable"; stores: string[] }[];
  /** In seconds. */
  timeout: number;
}

/** Either a permit, or a refusal to give the model as the tool's result. */
export type Authorization =
  | { permit: number; refusal: null; ticket: null; decision: Decision }
  | { permit: null; refusal: string; ticket: string | null; decision: Decision };

export interface Finished {
  code: number;
  stopped: boolean;
  output: string;
  notes: string[];
  warning: string | null;
}

export interface Ended {
  step: string | null;
  notice: string | null;
  warning: string | null;
}

export interface Changed {
  path: string;
  how: "added" | "modified" | "deleted";
}

export interface Step {
  id: string;
  time: string;
  label: string;
  session: string | null;
  changes: Changed[];
}

export interface Diff {
  checkpoint: Step;
  files: (Changed & { binary: boolean; withheld: boolean; hunks: { header: string; lines: string[] }[] })[];
}

export interface Undone {
  checkpoint: Step;
  changes: { action: string; path: string }[];
  missed: string[];
  conflicts: string[];
  notes: string[];
}
