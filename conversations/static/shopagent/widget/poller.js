const SHORTEST_MS = 2_000;
const LONGEST_WITH_PERSON_MS = 3_000;
const LONGEST_OPEN_MS = 15_000;
const LONGEST_CLOSED_MS = 120_000;
const GROWTH = 1.4;

/** Polls often after activity, ever less often while nothing happens, and never in a hidden tab. */
export class Poller {
  #poll;
  #isWatched;
  #isWithPerson;
  #delay = SHORTEST_MS;
  #timer;

  constructor({ poll, isWatched, isWithPerson }) {
    this.#isWithPerson = isWithPerson;
    this.#poll = poll;
    this.#isWatched = isWatched;
    document.addEventListener("visibilitychange", () => this.wake());
    window.addEventListener("online", () => this.wake());
  }

  /** Polls now. */
  wake() {
    this.#delay = SHORTEST_MS;
    this.#schedule(0);
  }

  /** Polls soon. */
  hurry() {
    this.#delay = SHORTEST_MS;
    this.#schedule(this.#delay);
  }

  #schedule(delay) {
    clearTimeout(this.#timer);
    if (!document.hidden) this.#timer = setTimeout(() => this.#run(), delay);
  }

  async #run() {
    const watched = this.#isWatched();
    const longestOpen = this.#isWithPerson() ? LONGEST_WITH_PERSON_MS : LONGEST_OPEN_MS;
    const longest = watched ? longestOpen : LONGEST_CLOSED_MS;
    this.#delay = Math.min(this.#delay * (watched ? GROWTH : GROWTH ** 4), longest);
    await this.#poll();
    this.#schedule(this.#delay);
  }
}
