/** The board of a game that is going on, and the keys that steer Pacman. Python has the rules. */

import { byId } from "./dom";
import type { Frame, Outcome } from "./protocol";
import type { Python } from "./python";

const ROUND_MS = 170;
const KEYS: Record<string, string> = {
  ...{ arrowup: "North", arrowleft: "West", arrowdown: "South", arrowright: "East" },
  ...{ w: "North", a: "West", s: "South", d: "East" },
};

export function showFrame(frame: Frame, glideMs: number): void {
  const board = byId("board");
  if (frame.board) board.innerHTML = frame.board; // our own shapes, with no text in them
  const food = new Set(frame.food);
  for (const dot of board.querySelectorAll<SVGElement>("[data-cell]")) {
    if (!food.has(dot.dataset.cell ?? "")) dot.remove();
  }
  board.querySelectorAll<SVGElement>(".actor").forEach((actor, index) => {
    const [shapes, x, y] = frame.actors[index] ?? ["", 0, 0];
    const distance = Math.abs(x - Number(actor.dataset.x)) + Math.abs(y - Number(actor.dataset.y));
    actor.style.transitionDuration = `${distance <= 1 ? glideMs : 0}ms`;
    actor.style.transform = `translate(${x}px, ${y}px)`;
    Object.assign(actor.dataset, { x, y });
    actor.innerHTML = shapes;
  });
  byId("score").textContent = frame.status;
  byId("live").hidden = false;
}

export class Steering {
  private wish = "";
  private isOn = false;
  private isPaused = true;
  private isStepping = false;

  constructor(
    private python: Python,
    private ended: (outcome: Outcome) => void,
  ) {
    byId("board").onkeydown = (event) => {
      const direction = KEYS[event.key.toLowerCase()];
      if (!this.isOn || event.ctrlKey || event.metaKey || event.altKey) return;
      if (direction) this.steer(direction);
      else if (event.key === " " && this.isPaused && this.wish) this.steer(this.wish);
      else if (event.key === " ") this.isPaused = true;
      else return;
      event.preventDefault();
    };
    for (const button of byId("pad").querySelectorAll("button")) {
      button.onclick = () => this.steer(button.value);
    }
  }

  /** The game waits for the first key. */
  begin(): void {
    this.isOn = this.isPaused = true;
    this.wish = "";
    byId("steering").hidden = false;
    byId("board").focus();
  }

  end(): void {
    this.isOn = false;
    byId("steering").hidden = true;
  }

  private steer(direction: string): void {
    this.wish = direction;
    this.isPaused = false;
    if (!this.isStepping) this.step();
  }

  private async step(): Promise<void> {
    this.isStepping = true;
    while (this.isOn && !this.isPaused && !document.hidden && byId("board").offsetParent) {
      const round = new Promise((resolve) => setTimeout(resolve, ROUND_MS));
      const outcome = await this.python.run("games.steer", { wish: this.wish });
      if (!this.isOn) break;
      if (outcome.frame) showFrame(outcome.frame, ROUND_MS);
      if (!outcome.frame || outcome.frame.over) {
        this.end();
        this.ended(outcome);
      }
      await round;
    }
    this.isStepping = false;
  }
}
