"""Figures printed beside their targets."""


class Targets:
    def __init__(self, show=print):
        self.any_missed, self._show = False, show

    def at_most(self, name, figure, most, unit=""):
        self._judge(f"{name} {figure:.2f}{unit} (at most {most:g})", figure <= most)

    def at_least(self, name, figure, least, unit=""):
        self._judge(f"{name} {figure:.2f}{unit} (at least {least:g})", figure >= least)

    def _judge(self, line, is_met):
        self.any_missed |= not is_met
        self._show(line if is_met else f"{line}  MISSED")
