// The script of a profile's screen. It runs in a webview, and shows what the extension sends.

import type { Content } from "../src/profileViews.ts";
import { comparisonScreen } from "./comparison.ts";
import { ask, button, element } from "./dom.ts";
import { profileScreen } from "./profile.ts";

/** It aborts when what is on the screen is replaced. */
let shown = new AbortController();

function partsOf(content: Content): HTMLElement[] {
  switch (content.kind) {
    case "profile":
      return profileScreen(content.profile, shown.signal);
    case "comparison":
      return comparisonScreen(content.title, content.comparison);
    case "message": {
      const accept = (): void => {
        ask({ kind: "offer" });
      };
      const offer = content.offer === undefined ? [] : [button("primary", content.offer, accept)];
      return [element("p", "message", content.text), ...offer];
    }
  }
}

window.addEventListener("message", ({ data }: MessageEvent<Content>) => {
  shown.abort();
  shown = new AbortController();
  document.querySelector("main")?.replaceChildren(...partsOf(data));
});
ask({ kind: "content" });
