"""The least Textual app that redraws the annotator's screen on each key: what start-up and keys are timed against."""

from textual.app import App
from textual.widgets import Static

RULE = "─" * 80
SENSES = "\n".join(f"  {n}  a kind of thing, with a gloss of the usual length       ███▏    {n}5%  (6)" for n in "123")


def screen(n):
    sentence = f"Sentence {n} says that the central [b yellow]»bank«[/] cut its rate by {n} points. " * 2
    parts = [f" wsd-tui  bank.n  {n} labelled", f"\n  {sentence}\n\n", SENSES, f" last: {n - 1}\n enter accept"]
    return f"\n{RULE}\n".join(parts)


class Bare(App):
    count = 0

    def compose(self):
        yield Static(screen(0))

    def on_key(self, event):
        if event.key == "q":
            self.exit()
        self.count += 1
        self.query_one(Static).update(screen(self.count))


if __name__ == "__main__":
    Bare().run()
