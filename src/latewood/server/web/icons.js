// Line icons on a 24-unit grid.

import { svg } from "./dom.js";

const PATHS = {
  ask: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.3 15.3 20 20",
  timeline: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM11.5 7.3a5.2 5.2 0 1 0 0 10.4 5.2 5.2 0 0 0 0-10.4zM11 11.6a1.3 " +
    "1.3 0 1 0 0 2.6 1.3 1.3 0 0 0 0-2.6z",
  facts: "M4 6h8M10 12h10M7 18h13M15.5 6h.01",
  profile: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20a7.5 5.5 0 0 1 15 0",
  chat: "M6 5h12a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-7l-4 3.5V17H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2z",
  data: "M4 14v4a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-4M12 4v10M8 10l4 4 4-4",
  privacy: "M12 3.5 5 6v5.5c0 4.2 2.8 7.4 7 9 4.2-1.6 7-4.8 7-9V6z",
  theme: "M19.5 14.5A8 8 0 1 1 9.5 4.5a7.1 7.1 0 0 0 10 10z",
  leave: "M10 5H6a2 2 0 0 0-2 2v10a2 2 0 0 0 2 2h4M10 12h10M16 8l4 4-4 4",
  close: "M6 6l12 12M18 6 6 18",
  back: "M14.5 6l-6 6 6 6",
  forward: "M9.5 6l6 6-6 6",
  down: "M7 10l5 5 5-5",
  pin: "M9 4h6l-.7 6 3.2 4h-11l3.2-4zM12 14v6",
  mute: "M4 9.5v5h3l4.5 4v-13L7 9.5zM15.5 9.5l5 5M20.5 9.5l-5 5",
  erase: "M5 7h14M10 7V4.5h4V7M7 7l.8 12.5h8.4L17 7",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
