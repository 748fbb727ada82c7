/** The live quiz: one answer to each question, a score, and another round for the missed ones. */

/**
 * @typedef {{html: string, explanation: string, isCorrect: boolean}} Option
 * @typedef {{html: string, options: Option[]}} Question All HTML is escaped by Python.
 * @typedef {object} Model The part of anywidget's model that the quiz uses.
 * @property {any} widget_manager
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(content: object) => void} send
 * @property {(event: string, callback: () => void) => void} on
 */

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {string} className
 * @param {string} [html]
 */
function appendElement(parent, tag, className, html = "") {
  const element = Object.assign(document.createElement(tag), { className, innerHTML: html });
  parent.append(element);
  return element;
}

/** One question. It takes one answer, and no other until it is reopened. */
class QuestionView {
  /** @type {"open" | "correct" | "missed"} */
  state = "open";

  /**
   * @param {Element} parent
   * @param {Question} question
   * @param {number} number
   * @param {(optionIndex: number) => void} onAnswer
   */
  constructor(parent, question, number, onAnswer) {
    this.options = question.options;
    this.root = appendElement(parent, "fieldset", "polylab-question");
    appendElement(this.root, "legend", "", `${number}. ${question.html}`);
    this.buttons = this.options.map((option, index) => {
      const button = appendElement(this.root, "button", "polylab-option", option.html);
      button.addEventListener("click", () => {
        if (this.state === "open") {
          this.markAnswer(index);
          onAnswer(index);
        } else if (this.state === "correct") {
          this.showExplanation(option); // the other explanations now reveal nothing
        }
      });
      return button;
    });
    this.explanation = appendElement(this.root, "div", "polylab-explanation");
    this.explanation.role = "status";
  }

  /** @param {number} index */
  markAnswer(index) {
    this.state = this.options[index].isCorrect ? "correct" : "missed";
    this.buttons[index].dataset.result = this.state;
    for (const button of this.buttons) button.ariaDisabled = String(this.state === "missed");
    this.showExplanation(this.options[index]);
  }

  /** @param {Option} option */
  showExplanation({ isCorrect, explanation }) {
    this.explanation.innerHTML = `<b>${isCorrect ? "Right." : "Not this one."}</b> ${explanation}`;
  }

  /** @param {string} remark */
  reopen(remark) {
    this.state = "open";
    for (const button of this.buttons) {
      delete button.dataset.result;
      button.ariaDisabled = "false";
    }
    this.explanation.textContent = remark;
  }
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  /** @type {Question[]} */
  const questions = model.get("questions");
  /** @type {boolean[][]} */
  const history = structuredClone(model.get("history"));
  const root = appendElement(el, "div", "polylab-live-quiz tex2jax_ignore mathjax_ignore");
  // JupyterLab would take Enter as its shortcut for editing the cell. Shift-Enter stays its own.
  root.addEventListener("keydown", (event) => {
    const hasModifier = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
    if (event.key === "Enter" && !hasModifier) event.stopPropagation();
  });

  const notice = appendElement(root, "div", "polylab-quiz-notice");
  notice.role = "status";

  const views = questions.map((question, index) => {
    const view = new QuestionView(root, question, index + 1, (optionIndex) => {
      history[index].push(question.options[optionIndex].isCorrect);
      updateScore();
      model.send({ question: index, option: optionIndex });
      model.set("history", structuredClone(history));
      model.save_changes();
    });
    const lastResult = history[index].at(-1);
    if (lastResult) view.markAnswer(question.options.findIndex((option) => option.isCorrect));
    else if (lastResult === false) view.reopen("You missed this one last time.");
    return view;
  });

  const footer = appendElement(root, "div", "polylab-quiz-footer");
  const score = appendElement(footer, "b", "polylab-score");
  score.role = "status";
  const retryButton = appendElement(footer, "button", "polylab-retry");

  /** @param {string} state */
  const filterViews = (state) => views.filter((view) => view.state === state);

  function updateScore() {
    const [openCount, missedCount] = [filterViews("open").length, filterViews("missed").length];
    const correctCount = views.length - openCount - missedCount;
    const firstTryCount = history.filter((results) => results[0]).length;
    const firstTry = firstTryCount < correctCount ? ` (${firstTryCount} at the first try)` : "";
    const remaining = openCount ? `, with ${openCount} to answer` : "";
    score.textContent = `Score: ${correctCount} of ${views.length}${firstTry}${remaining}.`;
    retryButton.hidden = openCount > 0;
    const missed = missedCount === 1 ? "missed question" : `${missedCount} missed questions`;
    retryButton.textContent = missedCount ? `Try the ${missed} again` : "Start again";
  }

  retryButton.addEventListener("click", () => {
    const missed = filterViews("missed");
    const reopened = missed.length ? missed : views;
    for (const view of reopened) view.reopen(missed.length ? "Try this one again." : "");
    reopened[0].buttons[0].focus();
    reopened[0].root.scrollIntoView({ block: "nearest" });
    updateScore();
  });

  function disableQuiz() {
    notice.textContent = "The kernel that ran this quiz has stopped. Run this cell again to use it.";
    for (const button of root.querySelectorAll("button")) button.disabled = true;
  }

  model.on("comm_live_update", disableQuiz);
  model.on("comm:close", disableQuiz);
  // A kernel that is shut down, unlike one that restarts, triggers neither event.
  model.widget_manager.kernel?.disposed.connect(disableQuiz);
  updateScore();
}

export default { render };
