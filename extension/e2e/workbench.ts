// What a user does and sees in VS Code's window. All knowledge of its markup is here.

import assert from "node:assert/strict";
import path from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { root } from "../scripts/paths.ts";
import { eventually } from "./eventually.ts";

interface Point {
  readonly x: number;
  readonly y: number;
}

export type Counts = Record<"error" | "warning" | "info", number>;

// A gesture that VS Code drops, because something was redrawn under it, is made again after this long.
const briefly = { timeout: 5000 };

export class Workbench {
  readonly status: Locator;
  readonly workspaceStatus: Locator;
  readonly squiggles: Locator;
  readonly lenses: Locator;
  readonly notifications: Locator;
  readonly panel: Locator;
  /** The one webview that is open. */
  readonly screen: FrameLocator;
  readonly #editor: Locator;
  readonly #hover: Locator;

  constructor(readonly page: Page) {
    this.#editor = page.locator(
      ".part.editor .editor-instance > .monaco-editor, .notebookOverlay .cell-editor-container .monaco-editor",
    );
    // A notebook draws its cells' hovers outside their editors.
    this.#hover = page.locator(".monaco-editor .monaco-hover:visible");
    this.status = page.locator('[id="warplint.warplint.status"]:visible');
    this.workspaceStatus = page.locator('[id="warplint.warplint.workspace"]:visible');
    this.squiggles = this.#editor.locator(".squiggly-error, .squiggly-warning, .squiggly-info");
    this.lenses = this.#editor.locator(".codelens-decoration a");
    this.notifications = page.locator(".notification-list-item");
    this.panel = page.locator(".part.panel");
    this.screen = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** Waits for the parts that load last. Until then, a hover lacks its diagnostic. */
  async loaded(): Promise<void> {
    await this.page.locator('[id="status.problems"]').waitFor();
  }

  async openFile(name: string): Promise<void> {
    const row = this.page.locator(".explorer-folders-view").getByRole("treeitem", { name, exact: true });
    await eventually(async () => {
      await row.dblclick(briefly);
      await this.#editor.and(this.page.locator(`[data-uri$="/${name}"].focused`)).waitFor(briefly);
    });
  }

  /** Until VS Code has read its extensions, it opens a notebook as JSON. That editor is closed for another try. */
  async openNotebook(name: string): Promise<void> {
    const row = this.page.locator(".explorer-folders-view").getByRole("treeitem", { name, exact: true });
    const asText = this.page.locator(`.editor-instance > .monaco-editor[data-uri$="/${name}"]:visible`);
    const cell = this.page.locator(".notebookOverlay .view-line").first();
    await eventually(async () => {
      await row.dblclick(briefly);
      await cell.or(asText).first().waitFor();
      const isText = await asText.isVisible();
      if (isText) {
        await this.page.locator(".tab.active .codicon-close").click(briefly);
      }
      assert.ok(!isText, `${name} opened as text`);
    });
  }

  /** Puts the cursor on the first character of text. */
  async click(text: string): Promise<void> {
    await eventually(async () => {
      await this.#dismiss();
      const { x, y } = await this.#find(text);
      await this.page.mouse.click(x, y);
    });
  }

  async openProfile(name: string): Promise<FrameLocator> {
    await this.page.locator(".explorer-folders-view").getByRole("treeitem", { name, exact: true }).click();
    await this.screen.locator("main > *").first().waitFor();
    return this.screen;
  }

  /** Chooses an item of the quick pick that has a title. */
  async pick(title: string, item: string): Promise<void> {
    const picker = this.page.locator(".quick-input-widget", { hasText: title });
    await picker.locator(".monaco-list-row").getByText(item, { exact: true }).click();
  }

  /** Leaves a screenshot in dist/e2e, for what no assertion can judge. */
  async keepPicture(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(root, "dist", "e2e", `${name}.png`) });
  }

  async expectActive(name: string, options = {}): Promise<void> {
    await this.page.locator(`.part.editor .tab.active[data-resource-name="${name}"]`).waitFor(options);
  }

  async closeEditor(): Promise<void> {
    await this.page.locator(".part.editor .tab.active").getByRole("button", { name: "Close" }).click();
  }

  /** Ctrl-clicks text until that opens a file. */
  async followLink(text: string, name: string): Promise<void> {
    await eventually(async () => {
      await this.#dismiss();
      const { x, y } = await this.#find(text);
      await this.#editor.locator(".detected-link").first().waitFor(briefly);
      await this.page.keyboard.down("ControlOrMeta");
      await this.page.mouse.move(x, y, { steps: 3 });
      await this.page.mouse.click(x, y);
      await this.page.keyboard.up("ControlOrMeta");
      await this.expectActive(name, briefly);
    });
  }

  /** Runs a command in a new terminal, and waits until it has printed some text and ended. */
  async runInTerminal(command: string, prints: string): Promise<void> {
    await this.run("Terminal: Create New Terminal");
    await this.panel.locator(".terminal-command-decoration").first().waitFor(); // shell integration is on
    await this.page.keyboard.type(`${command}\n`);
    await this.panel.locator(".xterm-rows").getByText(prints).waitFor();
    await this.panel.locator(".terminal-command-decoration.codicon-terminal-decoration-success").waitFor();
  }

  async focusTerminal(): Promise<void> {
    await this.panel.locator(".terminal-wrapper.active .xterm-screen").click();
    await this.panel.locator(".xterm.focus").waitFor();
  }

  /** Types a line into the terminal that is open. */
  async typeInTerminal(line: string): Promise<void> {
    await this.focusTerminal();
    await this.page.keyboard.type(`${line}\n`);
  }

  /** The row of a file in the Problems panel. */
  problemsOf(name: string): Locator {
    return this.panel.locator(".markers-panel .resource-label-container", { hasText: name });
  }

  /** The totals of the Problems panel, which draws only some of its rows. */
  async problemCounts(): Promise<Counts> {
    const label = (await this.page.locator('[id="status.problems"]').getAttribute("aria-label")) ?? "";
    const countOf = (noun: string): number => Number(new RegExp(`${noun}: (\\d+)`).exec(label)?.[1] ?? 0);
    return { error: countOf("Errors"), warning: countOf("Warnings"), info: countOf("Infos") };
  }

  /** Returns a function that says how often a warning or an error has been drawn from now on. */
  async recordAlarms(): Promise<() => Promise<number>> {
    const record = await this.#editor.evaluateHandle((editor) => {
      const seen = { count: 0 };
      new MutationObserver(() => {
        seen.count += editor.querySelectorAll(".squiggly-error, .squiggly-warning").length;
      }).observe(editor, { childList: true, subtree: true });
      return seen;
    });
    return () => record.evaluate(({ count }) => count);
  }

  async goToLine(line: number): Promise<void> {
    await this.page.keyboard.press("Control+g");
    await this.page.locator(".quick-input-widget input[type=text]").fill(`:${line}`);
    await this.page.keyboard.press("Enter");
  }

  async reload(): Promise<void> {
    const navigated = this.page.waitForEvent("load");
    await this.run("Developer: Reload Window");
    await navigated;
    await this.loaded();
  }

  async colorOf(text: string): Promise<string> {
    const point = await this.#find(text);
    return this.page.evaluate(
      ({ x, y }) => getComputedStyle(document.elementFromPoint(x, y) ?? document.body).color,
      point,
    );
  }

  /** Opens an untitled buffer, and puts text in it. */
  async paste(text: string): Promise<void> {
    await this.page.keyboard.press("ControlOrMeta+Alt+n");
    await this.#editor.and(this.page.locator('[data-uri^="untitled:"].focused')).waitFor();
    await this.page.keyboard.insertText(text);
  }

  /** Runs the command that the palette puts first for its title. */
  async run(title: string): Promise<void> {
    const palette = this.page.locator(".quick-input-widget");
    await eventually(async () => {
      // A palette that opened before the extension had loaded never learns its commands.
      if (await palette.isVisible()) {
        await this.page.keyboard.press("Escape");
      }
      await this.page.keyboard.press("F1");
      await palette.locator("input[type=text]").fill(`>${title}`, briefly);
      await palette.locator(".monaco-list-row.focused").getByText(title, { exact: true }).waitFor(briefly);
    });
    await this.page.keyboard.press("Enter");
  }

  /** Brings a line to the top of the editor. */
  async scrollTo(line: number): Promise<void> {
    for (let i = 1; i < line; i++) {
      await this.page.keyboard.press("Control+ArrowDown");
    }
  }

  /** Waits until the first occurrence of text is underlined, or with "none", until it is not. */
  async expectSquiggle(text: string, severity: "error" | "warning" | "info" | "none"): Promise<void> {
    await eventually(async () => {
      const point = await this.#find(text);
      const drawn = await this.squiggles.evaluateAll(
        (marks, { x, y }) =>
          marks.flatMap((mark) => {
            const { left, right, top, bottom } = mark.getBoundingClientRect();
            const covers = left <= x && x <= right && top <= y && y <= bottom;
            return covers ? (/squiggly-(\w+)/.exec(mark.classList.value)?.slice(1) ?? []) : [];
          }),
        point,
      );
      assert.deepEqual(drawn, severity === "none" ? [] : [severity], `the squiggles under "${text}"`);
    });
  }

  /** Rests the mouse on text until the server's hover shows, and returns all that the box says. */
  async hover(text: string): Promise<string> {
    return eventually(async () => {
      await this.#dismiss();
      const { x, y } = await this.#find(text);
      await this.page.mouse.move(x, y, { steps: 3 });
      await this.#hover.locator(".markdown-hover p").first().waitFor(briefly);
      await this.#hover.getByText("Checking for quick fixes").waitFor({ state: "hidden", ...briefly });
      return this.#hover.innerText(briefly);
    });
  }

  /** Fails unless the open hover shows all that it holds, "Quick Fix" included, without scrolling. */
  async expectHoverToFit(): Promise<void> {
    const hidden = await this.#hover
      .locator(".monaco-hover-content")
      .evaluate(({ scrollHeight, clientHeight }) => scrollHeight - clientHeight);
    assert.ok(hidden <= 1, `${hidden} pixels of the hover are out of view`);
    await this.#hover.getByRole("button", { name: /^Quick Fix/ }).waitFor(briefly);
  }

  async clickInHover(text: string): Promise<void> {
    await this.#hover.getByText(text, { exact: true }).click(briefly);
  }

  /** Puts the cursor in text, and picks a quick fix from the menu. */
  async quickFix(text: string, title: string | RegExp): Promise<void> {
    const choice = this.page.locator(".action-widget .monaco-list-row.action", { hasText: title }).first();
    await eventually(async () => {
      await this.#dismiss();
      const { x, y } = await this.#find(text);
      await this.page.mouse.click(x, y);
      await this.page.keyboard.press("ControlOrMeta+.");
      const box = await choice.boundingBox(briefly);
      assert.ok(box, "the menu has closed");
      // The menu takes no click until the mouse has moved over it.
      await this.page.mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps: 3 });
      await choice.click(briefly);
    });
  }

  /** Opens the menu of quick fixes in text, waits for one of them, and returns all that it lists. */
  async quickFixMenu(text: string, title: string): Promise<string> {
    const menu = this.page.locator(".action-widget").first();
    return eventually(async () => {
      await this.#dismiss();
      const { x, y } = await this.#find(text);
      await this.page.mouse.click(x, y);
      await this.page.keyboard.press("ControlOrMeta+.");
      await menu.getByText(title).first().waitFor(briefly);
      const listed = await menu.innerText(briefly);
      await this.page.keyboard.press("Escape");
      return listed;
    });
  }

  /** Waits for the active editor to be changed, and saves it. */
  async saveChange(): Promise<void> {
    const unsaved = this.page.locator(".part.editor .tab.active.dirty");
    await unsaved.waitFor();
    await this.page.keyboard.press("ControlOrMeta+s");
    await unsaved.waitFor({ state: "detached" });
  }

  async statusTooltip(): Promise<string> {
    return eventually(async () => {
      await this.#dismiss();
      await this.status.hover(briefly);
      return this.page.locator(".workbench-hover").innerText(briefly);
    });
  }

  clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async trustFolder(): Promise<void> {
    await this.page.locator(".statusbar").getByText("Restricted Mode").click();
    await this.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
  }

  /** Closes any hover or menu. */
  async #dismiss(): Promise<void> {
    await this.page.mouse.move(0, 0);
    await this.page.keyboard.press("Escape");
    await this.#hover.waitFor({ state: "hidden", ...briefly });
  }

  /** Returns the middle of the first character of text, where it first stands in the editor. */
  async #find(text: string): Promise<Point> {
    const points = await this.#editor.locator(".view-line").evaluateAll(
      (lines, wanted) =>
        lines.flatMap((line) => {
          let offset = line.textContent.replaceAll("\u00a0", " ").indexOf(wanted);
          const pieces = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
          while (offset >= 0 && pieces.nextNode()) {
            const piece = pieces.currentNode as Text;
            if (offset < piece.length) {
              const range = new Range();
              range.setStart(piece, offset);
              range.setEnd(piece, offset + 1);
              const { x, y, width, height } = range.getBoundingClientRect();
              return [{ x: x + width / 2, y: y + height / 2 }];
            }
            offset -= piece.length;
          }
          return [];
        }),
      text,
    );
    // The editor reuses its line elements, so their order says nothing.
    return points.sort((a, b) => a.y - b.y)[0] ?? assert.fail(`the editor does not show "${text}"`);
  }
}
