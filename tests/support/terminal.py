"""A command on a real pseudo-terminal, with its screen as a person would see it."""

import time

import pexpect
import pyte

ENTER, TAB, DOWN, CTRL_C, CLEAR = "\r", "\t", "\x1b[B", "\x03", "\x15"
COLUMNS, ROWS = 100, 400


class Terminal:
    def __init__(self, command, folder, variables):
        variables = variables | {"TERM": "xterm", "LANG": "C.UTF-8"}
        self._child = pexpect.spawn(
            command[0], command[1:], cwd=folder, env=variables, dimensions=(ROWS, COLUMNS), encoding="utf-8"
        )
        self._child.delaybeforesend = None
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._screen.write_process_input = self._child.send
        self._stream = pyte.Stream(self._screen)
        self._answered = 0
        """The rows above this have been dealt with."""
        self.output = ""
        """All that was ever written, even if it was then erased."""

    @property
    def screen(self):
        return self._rows(0)

    def _row(self, y):
        return "".join(self._screen.buffer[y][x].data for x in range(COLUMNS)).rstrip()

    def _rows(self, first):
        return "\n".join(map(self._row, range(first, max(self._screen.buffer, default=0) + 1))).rstrip()

    def shows(self, words):
        """Wait for the words below the last answer, however they are wrapped."""
        __tracebackhide__ = True
        self._wait(lambda: words in " ".join(self._rows(self._answered).split()), words)

    def hides(self, words):
        __tracebackhide__ = True
        self._wait(lambda: words not in self._rows(self._answered), f"end to {words}")

    def type(self, keys):
        self._child.send(keys)

    def answer(self, question, keys=""):
        """Wait for the cursor to be on the question, then type the keys and Enter."""
        __tracebackhide__ = True
        cursor = self._screen.cursor
        self._wait(lambda: cursor.y >= self._answered and question in self._row(cursor.y), question)
        self._answered = cursor.y + 1
        self.type(keys + ENTER)

    def choose(self, question, option):
        __tracebackhide__ = True
        self.shows(question)
        self.shows(option)
        rows = self._rows(self._answered).rpartition(question)[2].splitlines()[1:]
        self._answered = len(self.screen.splitlines())
        self.type(DOWN * next(n for n, row in enumerate(rows) if option in row) + ENTER)

    def ended(self):
        """Wait for the command to end, and return its exit status."""
        self._wait(self._child.eof, "the end")
        self.close()
        return self._child.exitstatus

    def close(self):
        self._child.close(force=True)

    def _wait(self, condition, what):
        __tracebackhide__ = True
        deadline = time.monotonic() + 40
        while not condition():
            assert time.monotonic() < deadline and not self._child.eof(), f"No {what!r} in:\n{self.screen}"
            try:
                written = self._child.read_nonblocking(65_536, 1)
            except (pexpect.TIMEOUT, pexpect.EOF):
                continue
            self.output += written
            self._stream.feed(written)
