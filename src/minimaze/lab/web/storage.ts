/** The student's work in this browser: the files as they stand, and their earlier versions. */

import type { Files } from "./protocol";

const FORMAT = { format: "minimaze-lab-work", version: 1 };
const MAX_VERSIONS = 60;
const RECENT_VERSIONS = 10; // which are never thinned out
const MAX_HISTORY_CHARACTERS = 1_000_000; // a site gets about five times this
const MINUTES_BETWEEN_VERSIONS = 5;

export interface Version {
  time: number;
  reason: string;
  files: Files;
  /** What these files scored, such as "6/6" for "q2". */
  scores?: Record<string, string>;
}

export interface Events {
  /** Another tab has saved these. */
  changedElsewhere(files: Files): void;
  /** Two tabs edited at once, and the other's files are now an earlier version. */
  collided(): void;
  /** Why saving fails, or "" if it works. */
  cannotSave(reason: string): void;
}

class NewerFormat extends Error {}

function isFiles(value: unknown): value is Files {
  return value instanceof Object && Object.values(value).every((text) => typeof text === "string");
}

export function same(one: Files, other: Files): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** Drop the version that is closest in time to the next, so that old ones grow sparse. */
function thin(versions: Version[]): void {
  const gap = (index: number) => (versions[index + 1]?.time ?? 0) - (versions[index]?.time ?? 0);
  let closest = 0;
  for (let index = 1; index < versions.length - RECENT_VERSIONS; index++) {
    if (gap(index) < gap(closest)) closest = index;
  }
  versions.splice(closest, 1);
}

export class Work {
  /** What this tab last read or wrote. Anything else in the store is another tab's. */
  private known: Files = {};
  /** The versions, while the browser refuses to store them. */
  private unsavedVersions?: Version[];
  private lastKept = 0;

  constructor(
    private key: string,
    private events: Events,
  ) {
    addEventListener("storage", (event) => event.key === `${key}:files` && this.catchUp());
  }

  /** The starter is stored only once it is edited, so that students get a corrected starter. */
  open(starter: Files): Files {
    const works = this.attempt(() => {
      this.known = this.storedFiles() ?? {};
      this.store("trial", starter);
      localStorage.removeItem(`${this.key}:trial`);
    });
    if (works) this.events.cannotSave("");
    return { ...starter, ...this.known };
  }

  save(files: Files): void {
    if (Date.now() - this.lastKept > MINUTES_BETWEEN_VERSIONS * 60_000) {
      this.keep(this.known, "While editing");
    }
    this.write(files);
  }

  /** The oldest first. */
  versions(): Version[] {
    try {
      const versions = this.unsavedVersions ?? this.read("versions", Array.isArray) ?? [];
      return versions.filter((version) => isFiles(version?.files));
    } catch {
      return [];
    }
  }

  keep(files: Files, reason: string): void {
    this.lastKept = Date.now();
    const versions = this.versions();
    if (!Object.keys(files).length || same(versions.at(-1)?.files ?? {}, files)) return;
    this.storeVersions([...versions, { time: Date.now(), reason, files }]);
  }

  /** Record a score in the newest version that has these files. */
  score(files: Files, name: string, score: string): void {
    const versions = this.versions();
    const version = versions.findLast((each) => same(each.files, files));
    if (version) version.scores = { ...version.scores, [name]: score };
    this.storeVersions(versions);
  }

  private storeVersions(versions: Version[]): void {
    const isTooMuch = () => JSON.stringify(versions).length > MAX_HISTORY_CHARACTERS;
    while (versions.length > MAX_VERSIONS || (versions.length > 1 && isTooMuch())) thin(versions);
    try {
      this.storedFiles(); // which refuses a newer lab's work
      this.store("versions", versions);
      this.unsavedVersions = undefined;
    } catch {
      this.unsavedVersions = versions;
    }
  }

  private write(files: Files): void {
    const isSaved = this.attempt(() => {
      const stored = this.storedFiles();
      if (stored && !same(stored, this.known) && !same(stored, files)) {
        this.keep(stored, "From another tab");
        this.events.collided();
      }
      this.storeFiles(files);
      this.known = files;
    });
    if (isSaved) this.events.cannotSave("");
  }

  /** If the storage is full, delete earlier versions to make room. */
  private storeFiles(files: Files): void {
    try {
      this.store("files", files);
    } catch (error) {
      const versions = (this.read("versions", Array.isArray) ?? []) as Version[];
      if (!versions.length) throw error;
      thin(versions);
      this.store("versions", versions);
      this.storeFiles(files);
    }
  }

  private catchUp(): void {
    this.attempt(() => {
      const stored = this.storedFiles();
      if (!stored || same(stored, this.known)) return;
      this.known = stored;
      this.events.changedElsewhere(stored);
    });
  }

  private attempt(action: () => void): boolean {
    try {
      action();
      return true;
    } catch (error) {
      const isNewer = error instanceof NewerFormat;
      this.events.cannotSave(
        isNewer
          ? "A newer lab saved your work, and this one leaves it alone. Reload the page."
          : "This browser's storage is full or switched off.",
      );
      return false;
    }
  }

  private storedFiles(): Files | undefined {
    return this.read("files", isFiles);
  }

  /** What cannot be read is set aside, and never written over. */
  private read<Value>(part: string, fits: (value: unknown) => value is Value): Value | undefined {
    const text = localStorage.getItem(`${this.key}:${part}`);
    if (text === null) return undefined;
    try {
      const stored = JSON.parse(text);
      if (stored.version > FORMAT.version) throw new NewerFormat();
      if (stored.format === FORMAT.format && fits(stored[part])) return stored[part];
    } catch (error) {
      if (error instanceof NewerFormat) throw error;
    }
    localStorage.setItem(`${this.key}:damaged-${part}`, text);
    return undefined;
  }

  private store(part: string, value: unknown): void {
    localStorage.setItem(`${this.key}:${part}`, JSON.stringify({ ...FORMAT, [part]: value }));
  }
}
