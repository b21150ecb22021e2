"""Speaks to driver.c."""

import subprocess

FUNCTION, TABLE, MEMORY, GLOBAL = range(4)


class Refused(Exception):
    """A module was refused, or trapped."""


def encode(word):
    if isinstance(word, int):
        return f"{word:x}"
    return "x" + (word.encode() if isinstance(word, str) else word).hex()


def decode(word):
    return bytes.fromhex(word[1:]) if word.startswith("x") else int(word, 16)


class Driver:
    def __init__(self, command):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.printed = []  # the arguments of each import that the last command called

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()
        if self.process.returncode:
            raise RuntimeError(f"the driver ended with status {self.process.returncode}")

    def ask(self, command, *words):
        print(command, *map(encode, words), file=self.process.stdin, flush=True)
        *printed, answer = self.process.stdout.readline().split(";")
        self.printed = [[decode(word) for word in call.split()] for call in printed]
        if answer.startswith("no "):
            raise Refused(answer[3:].strip())
        if not answer.startswith("ok"):
            raise RuntimeError(f"the driver did not answer {command}")
        return [decode(word) for word in answer.split()[1:]]

    def rows(self, command, module, width):
        words = self.ask(command, module)
        return [words[i:i + width] for i in range(0, len(words), width)]
