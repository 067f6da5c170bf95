// A photo with marks on it. All coordinates are pixels of the upright photo, as the service gives them.
import { post } from "./api.js";

const SHORTEST_DRAG = 4; // pixels of the screen; less is a click

export const preview = (file) => post("preview", { image: file });

export const onPhoto = (input, choose) => onFiles(input, ([file]) => choose(file));

// `choose` gets the files that are picked in the input, or pasted or dropped while its tab shows.
export function onFiles(input, choose) {
  const take = ({ files }) => files.length && !input.closest("section").hidden && choose([...files]);
  input.addEventListener("change", () => {
    take(input);
    input.value = ""; // so that the same file can be chosen again
  });
  addEventListener("paste", (event) => take(event.clipboardData));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault(); // or the browser would leave the page for the photo
    take(event.dataTransfer);
  });
}

export class Stage {
  constructor(element) {
    this.element = element;
    this.svg = element.querySelector("svg");
    this.svg.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  show({ image, width, height }) {
    this.size = [width, height];
    this.element.querySelector("img").src = image;
    this.element.style.setProperty("--shape", width / height);
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.element.hidden = false;
  }

  mark({ boxes = [], lines = [], points = [] }) {
    const r = Math.max(...this.size) / 50;
    this.svg.replaceChildren(
      ...boxes.map((box) => this.#rectangle(box)),
      ...lines.map(([x1, y1, x2, y2]) => this.#shape("line", { x1, y1, x2, y2 })),
      ...points.map(([cx, cy]) => this.#shape("circle", { cx, cy, r })),
    );
  }

  // `drawn` gets each box that is dragged. With null, dragging draws nothing, and a finger scrolls.
  allowDrawing(drawn) {
    this.drawn = drawn;
    this.element.classList.toggle("drawing", Boolean(drawn));
  }

  #drag(start) {
    if (!this.drawn || start.button || !start.isPrimary) return;
    const from = this.#place(start);
    const boxTo = (event) => {
      const to = this.#place(event);
      return [Math.min, Math.max].flatMap((pick) => from.map((value, axis) => pick(value, to[axis])));
    };
    const draft = this.svg.appendChild(this.#shape("g", {}));
    this.svg.setPointerCapture(start.pointerId);
    this.svg.onpointermove = (event) => draft.replaceChildren(this.#rectangle(boxTo(event)));
    this.svg.onpointerup = this.svg.onpointercancel = (end) => {
      this.svg.onpointermove = this.svg.onpointerup = this.svg.onpointercancel = null;
      draft.remove();
      const box = boxTo(end);
      const moved = Math.min(Math.abs(end.clientX - start.clientX), Math.abs(end.clientY - start.clientY));
      if (end.type === "pointerup" && moved >= SHORTEST_DRAG && box[0] < box[2] && box[1] < box[3]) this.drawn?.(box);
    };
  }

  #place({ clientX, clientY }) {
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    const shares = [(clientX - left) / width, (clientY - top) / height];
    return shares.map((share, axis) => Math.round(Math.min(Math.max(share, 0), 1) * this.size[axis]));
  }

  #rectangle([x, y, right, bottom]) {
    return this.#shape("rect", { x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) });
  }

  #shape(name, attributes) {
    const shape = document.createElementNS(this.svg.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) shape.setAttribute(key, value);
    return shape;
  }
}
