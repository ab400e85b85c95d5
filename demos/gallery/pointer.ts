// Turns the pointer and the keyboard into a simulation's `press`, `drag` and `click`.

/** Places and steps are in shares of the picture. */
export interface Gesture {
  kind: "press" | "drag" | "click";
  x: number;
  y: number;
  dx: number;
  dy: number;
}

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const KEY_STEP = 0.03;
/** A hand shakes, so a press that moves fewer pixels than this is still a click. */
const CLICK_PIXELS = 5;

const clamp = (share: number): number => Math.min(Math.max(share, 0), 1);

/** `cursor` is moved to where the arrow keys have got to. */
export function watchPointer(canvas: HTMLCanvasElement, cursor: HTMLElement, send: (gesture: Gesture) => void): void {
  let x = 0.5;
  let y = 0.3;
  let hasMoved = false;
  const here = (kind: Gesture["kind"]) => send({ kind, x, y, dx: 0, dy: 0 });
  function dragTo(toX: number, toY: number): void {
    send({ kind: "drag", x: toX, y: toY, dx: toX - x, dy: toY - y });
    x = toX;
    y = toY;
  }

  canvas.onpointerdown = ({ pointerId, offsetX, offsetY }) => {
    canvas.setPointerCapture(pointerId);
    x = offsetX / canvas.clientWidth;
    y = offsetY / canvas.clientHeight;
    hasMoved = false;
    cursor.hidden = true;
    here("press");
  };
  canvas.onpointermove = ({ pointerId, offsetX, offsetY }) => {
    if (!canvas.hasPointerCapture(pointerId)) return;
    hasMoved ||= Math.hypot(offsetX - x * canvas.clientWidth, offsetY - y * canvas.clientHeight) >= CLICK_PIXELS;
    if (hasMoved) dragTo(offsetX / canvas.clientWidth, offsetY / canvas.clientHeight);
  };
  canvas.onclick = () => hasMoved || here("click");
  canvas.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (event.key === "Enter") here("click");
    if (!arrow || event.altKey || event.metaKey) return;
    event.preventDefault();
    here("press");
    dragTo(clamp(x + KEY_STEP * arrow[0]), clamp(y + KEY_STEP * arrow[1]));
    cursor.hidden = false;
    Object.assign(cursor.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  };
  canvas.onblur = () => {
    cursor.hidden = true;
  };
}
