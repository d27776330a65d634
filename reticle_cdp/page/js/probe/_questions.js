// This document's answers to the questions of a claim. The name sorts first, so any file may add to `answerers`.

/**
 * By the tag of the `DomQuestion` in Python. `explain` asks for `seen`, which may be costly to work out.
 * An answerer throws `Invalid` if the question cannot be answered as asked.
 * @type {Record<string, (question: any, scope: Scope, explain: boolean) => Record<string, any>>}
 */
const answerers = {};
/** Events after which a fact may differ though the DOM has not changed. An answerer adds those that it needs. */
const changeEvents = new Set(["input", "change", "toggle", "scroll", "focusin", "transitionend", "animationend"]);

/** @param {Question[]} questions @param {boolean} explain */
function answerAll(questions, explain) {
  const answers = questions.map((question, index) => {
    try {
      const scope = setting.scopes[index];
      const scoped = scopeElements(scope)?.length !== 0;
      const outside = !scoped && explain && typeof scope === "string" && /^(text|element|looks)$/.test(question.ask);
      const whole = outside ? answerers[question.ask](question, null, false) : {};
      return { scoped, elsewhere: Boolean(whole.found || whole.count), ...answerers[question.ask](question, scope, explain) };
    } catch (error) {
      if (error instanceof Invalid) return { invalid: error.message };
      throw error;
    }
  });
  return { answers, frames: childFrames(questions), buildError: buildError() };
}
