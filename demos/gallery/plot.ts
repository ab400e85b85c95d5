import UPlot from "uplot";
import "uplot/dist/uPlot.min.css";

const POINTS = 300;
const AXIS = { stroke: "#9aa5c0", grid: { stroke: "#ffffff12" }, font: "11px Inter Variable" };

/** Gives the function that adds a value, or with none starts again. */
export function plotIn(place, title, stroke) {
  let values = [];
  const options = {
    title,
    width: place.clientWidth,
    height: 150,
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false } },
  };
  const plot = new UPlot(
    { ...options, axes: [{ show: false }, AXIS], series: [{}, { stroke, width: 2, points: { show: false } }] },
    [[], []],
    place,
  );
  new ResizeObserver(() => plot.setSize({ width: place.clientWidth, height: 150 })).observe(place);
  return (value) => {
    values = value === undefined ? [] : [...values.slice(1 - POINTS), value];
    plot.setData([[...values.keys()], values]);
  };
}
