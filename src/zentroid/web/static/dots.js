// Pointing at a dot of the scatter plot, with the mouse, a finger or the arrow keys.

import { Channel } from "./server.js";

const REACH = 24; // pixels
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const channel = new Channel({ silent: true });
let solution, places, chosen;

/** To be called whenever the view has been drawn. */
export function watchDots(shownSolution) {
  channel.cancel();
  const map = document.querySelector("#map[data-places]");
  if (!map) return;
  [solution, places, chosen] = [shownSolution, JSON.parse(map.dataset.places), null];
  map.onpointermove = map.onpointerdown = (event) => {
    const box = map.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    choose(map, REACH, (dotX, dotY) => Math.hypot(dotX - x, dotY - y));
  };
  map.onkeydown = (event) => {
    if (!(event.key in DIRECTIONS)) return;
    event.preventDefault();
    const [right, down] = DIRECTIONS[event.key];
    const [x, y] = inPixels(map, places[chosen] ?? [0.5, 0.4]);
    choose(map, Infinity, (dotX, dotY) => {
      const ahead = (dotX - x) * right + (dotY - y) * down;
      const aside = Math.abs((dotX - x) * down + (dotY - y) * right);
      return chosen === null ? Math.hypot(ahead, aside) : ahead > 0 ? ahead + 2 * aside : Infinity;
    });
  };
}

function inPixels(map, [x, y]) {
  return [x * map.clientWidth, y * map.clientHeight];
}

async function choose(map, reach, distanceTo) {
  const [width, height] = inPixels(map, [1, 1]);
  const distances = places.map(([x, y]) => distanceTo(x * width, y * height));
  const least = Math.min(...distances);
  const place = distances.indexOf(least);
  if (least >= reach || place === chosen) return;
  chosen = place;
  const ring = document.getElementById("ring");
  Object.assign(ring.style, { left: `${100 * places[place][0]}%`, top: `${100 * places[place][1]}%` });
  ring.hidden = false;
  const card = await channel.ask("dot", { solution, place }).catch(() => null);
  if (card) document.getElementById("dot").innerHTML = card;
}
