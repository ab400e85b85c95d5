import { element } from "./dom.ts";

function fileControl(key, { label, accept, read, live, multiple = false }, { change, report }) {
  async function take(what, open) {
    try {
      change(await open());
    } catch (error) {
      report(`${what}: ${error.message}`);
    }
  }
  function load(chosen) {
    const files = [...chosen].slice(0, multiple ? undefined : 1);
    const names = files.map(({ name }) => name).join(" and ");
    if (files.length > 0) take(`Cannot read ${names}`, () => read(multiple ? files : files[0]));
  }
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    load(event.dataTransfer.files);
  });
  const input = element("input", { type: "file", name: key, accept, multiple, onchange: () => load(input.files) });
  const button =
    live &&
    element("button", { id: "live", onclick: () => take(`Cannot ${live.label.toLowerCase()}`, live.open) }, live.label);
  return [
    element("label", {}, `${label}, or drop ${multiple ? "them" : "one"} here`, input),
    ...(live ? [button] : []),
  ];
}

/** The elements for one of a demo's controls. `change` gets each new value, and `report` what went wrong. */
export function controlOf(key, control, handlers) {
  const { label, value, range, options } = control;
  const { change } = handlers;
  if (!label) return [];
  if (control.read) return fileControl(key, control, handlers);
  if (options) {
    const select = element(
      "select",
      { name: key, onchange: () => change(select.value) },
      ...options.map((text) => element("option", { selected: text === value }, text)),
    );
    return [element("label", {}, label, select)];
  }
  if (!range) {
    const box = element("input", { type: "checkbox", name: key, checked: value, onchange: () => change(box.checked) });
    return [element("label", { className: "inline" }, box, label)];
  }
  const [[min, max, step], output] = [range, element("output", {}, value)];
  const slider = element("input", { type: "range", name: key, min, max, step, value });
  slider.oninput = () => {
    output.value = slider.value;
    change(slider.valueAsNumber);
  };
  return [element("label", {}, element("span", {}, label, output), slider)];
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Calls `drag(x, y, dx, dy)`, in shares of the canvas, for the pointer and for the arrow keys. */
export function onDrag(canvas, drag) {
  let [x, y] = [0.5, 0.3];
  const moveTo = (...to) => {
    drag(...to, to[0] - x, to[1] - y);
    [x, y] = to;
  };
  const placeOf = ({ offsetX, offsetY }) => [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    [x, y] = placeOf(event);
    moveTo(x, y);
  };
  canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && moveTo(...placeOf(event));
  canvas.onkeydown = (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    moveTo(...[x, y].map((place, axis) => Math.min(Math.max(place + 0.03 * ARROWS[event.key][axis], 0), 1)));
  };
}
