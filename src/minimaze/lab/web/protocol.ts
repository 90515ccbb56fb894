/** What the page, the worker and `minimaze.lab.browser` say to each other. */

/** The student's files: each one's text, by its name. */
export type Files = Record<string, string>;

/** What `minimaze lab` writes into the page. */
export interface Settings {
  key: string;
  mainFile: string;
  starter: Files;
  reserved: string[];
  worker: string;
  runtime: Runtime;
}

/** Addresses are relative to the page, and `bytes` is the size of them all. */
export interface Runtime {
  pyodide: string;
  library: string;
  archives: string[];
  bytes: number;
}

export interface Place {
  file: string;
  line: number;
  source: string;
}

export interface Diagnosis {
  mistake: string;
  hint: string;
  observed: string;
  difference: string;
  file: string | null;
  line: number | null;
  source: string;
}

export interface QuestionResult {
  name: string;
  points: number;
  max_points: number;
  notes: string[];
  tests: { name: string; passed: boolean; messages: string[]; max_points: number | null }[];
  diagnoses: Diagnosis[];
  /** Whether the report can step through its search. */
  steps: boolean;
}

/** One moment of a game. The first also has the `board`. An actor is its SVG, x and y. */
export interface Frame {
  board?: string;
  actors: [string, number, number][];
  food: string[];
  status: string;
  over: boolean;
}

export interface SyntaxFault {
  line: number;
  column: number;
  message: string;
}

/** A finished job: a page to show, words to go with it, and what went wrong. */
export interface Outcome {
  page?: string;
  text?: string;
  error?: string;
  place?: Place;
  frame?: Frame;
  syntax?: SyntaxFault;
}

/** What a job says while it runs. */
export interface News {
  doing?: string;
  done?: number;
  question?: QuestionResult;
  frame?: Frame;
}

export interface Job {
  name: string;
  details: object;
  /** Whether to stop recursion early, because it overflowed the browser's own stack. */
  shallow: boolean;
}

export type ToWorker = { start: Runtime; base: string } | Job;

export type FromWorker =
  | { kind: "loading"; done: number }
  | { kind: "ready" }
  | { kind: "printed"; text: string }
  | { kind: "news"; news: News }
  | { kind: "finished"; outcome: Outcome; spent: boolean }
  | { kind: "died"; reason: string; overflow: boolean };
