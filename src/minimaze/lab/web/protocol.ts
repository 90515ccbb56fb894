/** What the page, the worker and `minimaze.lab.browser` say to each other. */

/** The student's files: each one's text, by its name. */
export type Files = Record<string, string>;

/** What `minimaze lab` writes into the page. */
export interface Settings {
  key: string;
  mainFile: string;
  starter: Files;
  /** File names that a student's own file may not have. */
  reserved: string[];
  api: ApiGroup[];
  worker: string;
  runtime: Runtime;
}

/** A class or module of the game's API. An object's members are offered after any dot. */
export interface ApiGroup {
  name: string;
  doc: string;
  isObject: boolean;
  members: { name: string; parameters: string; doc: string }[];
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

/** A mistake in a search, or advice on an evaluation function. */
export interface Finding {
  title: string;
  observed: string;
  hint: string;
  place: Place | null;
  isAdvice: boolean;
  /** The game and move at which it shows, if there is a replay of them. */
  incident: string;
}

export interface QuestionResult {
  name: string;
  /** It is null if the question got no mark. */
  points: number | null;
  maxPoints: number;
  mean: number | null;
  findings: Finding[];
  /** Where the points of whole games went: a label and a number in each row. */
  ledger: [string, string][];
  /** The heading and the text of what the tests said. */
  summary: string;
  messages: string;
  notes: string[];
  canStep: boolean;
}

/** A node of a tree. With no `kind`, the players take turns. A leaf has no children. */
export interface TreeNode {
  children: TreeNode[];
  value?: string;
  kind?: string;
  name?: string;
  /** The label of the branch from its parent, which may be a probability. */
  move?: string;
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
  notices?: string[];
  tree?: TreeNode;
  /** The classes that can play, each as `file:Class`. */
  players?: { agents: string[]; ghosts: string[] };
  /** The mean score of each version that played. */
  means?: string[];
}

/** What a job says while it runs. */
export interface News {
  /** What to show if the job is stopped from here on. */
  soFar?: Outcome;
  doing?: string;
  done?: number;
  question?: QuestionResult;
  /** That question's report, and then each finding's replay or "". */
  pages?: string[];
  frame?: Frame;
  /** One seed's finished games. Only Python reads them. */
  played?: unknown;
  number?: number;
}

export interface Job {
  name: string;
  details: object;
  /** Whether to stop recursion early, because it overflowed the browser's own stack. */
  shallow: boolean;
}

export type ToWorker = { start: Runtime; base: string; compiled?: WebAssembly.Module } | Job;

export type FromWorker =
  | { kind: "loading"; done: number }
  | { kind: "compiled"; compiled: WebAssembly.Module }
  | { kind: "ready" }
  | { kind: "printed"; text: string }
  | { kind: "news"; news: News }
  | { kind: "finished"; outcome: Outcome; spent: boolean }
  | { kind: "died"; reason: string; overflow: boolean };
