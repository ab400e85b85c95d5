// The page around a demo: demo.html?name=fluid&backend=webgl1
import { BACKENDS, DEMOS, settingsOf } from "./catalogue.ts";
import { controlOf, onDrag } from "./controls.ts";
import { element, listOf } from "./dom.ts";
import { Player } from "./player.ts";

const at = (id) => document.getElementById(id);
const report = (message) => at("message").replaceChildren(message);
const query = new URLSearchParams(location.search);
const known = (table, key) => (Object.hasOwn(table, key) ? key : undefined);

const { title, about, load } = DEMOS[known(DEMOS, query.get("name")) ?? "fluid"];
document.title = `${title} · Brooklet`;
at("title").textContent = title;
at("about").textContent = about;
const demo = await load();
const settings = settingsOf(demo);
at("hint").textContent = demo.hint;
at("source").textContent = demo.kernels.source;

const { plotIn } = demo.plots ? await import("./plot.ts") : {};
const plots = (demo.plots ?? []).map((name, i) => [
  name,
  plotIn(at("plots").appendChild(element("div")), name, ["#269eff", "#ffd966"][i]),
]);
const panel = await demo.panel?.();
let updatePanel;

const player = new Player(demo, settings, {
  canvas: at("picture"),
  onStart() {
    report("");
    for (const [, add] of plots) add();
    document.querySelector(`[name=backend][value=${player.backend}]`).checked = true;
    updatePanel ??= panel?.mount(at("panel"), host) ?? (() => {});
  },
  onFigures(figures, frameMs) {
    const { backend, info } = player.gpu;
    const device = `${backend}${backend === "cpu" || info.limits.floatTextures ? "" : ", RGBA8"}${info.software ? " (software)" : ""}`;
    at("figures").replaceChildren(...listOf({ "Back end": device, "Frame, ms": frameMs, ...figures }));
    for (const [name, add] of plots) add(figures[name]);
    updatePanel();
  },
  onError: (error) => report(error.message),
});
player.backend = known(BACKENDS, query.get("backend"));

function setPaused(isPaused) {
  player.isPaused = isPaused;
  at("pause").textContent = isPaused ? "Play" : "Pause";
}

/** What a demo's panel may use. */
const host = {
  settings,
  report,
  device: () => player.gpu,
  simulation: () => player.simulation,
  resume: () => player.hasFailed && player.restart(),
  pause() {
    const { isPaused } = player;
    setPaused(true);
    return () => setPaused(isPaused);
  },
  async copy(text) {
    try {
      await navigator.clipboard.writeText(text);
      report("Copied.");
    } catch (error) {
      report(`Cannot copy: ${error.message}`);
    }
  },
};

for (const [value, { label }] of Object.entries(BACKENDS)) {
  const onchange = () => Object.assign(player, { backend: value }).restart();
  at("backends").append(
    element("label", {}, element("input", { type: "radio", name: "backend", value, onchange }), label),
  );
}
for (const [key, control] of Object.entries(demo.controls)) {
  function change(value) {
    if (settings[key]) control.close?.(settings[key]);
    settings[key] = value;
    if (control.restarts || player.hasFailed) player.restart();
  }
  at("controls").append(...controlOf(key, control, { change, report }));
}
at("pause").onclick = () => setPaused(!player.isPaused);
at("restart").onclick = () => player.restart();
onDrag(at("picture"), (...place) => player.simulation?.drag?.(...place));
player.run();
