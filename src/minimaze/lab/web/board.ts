/** The board of a game that is going on. Python draws the pieces, and this moves them. */

import { byId } from "./dom";
import type { Frame } from "./protocol";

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
