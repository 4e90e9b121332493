"""A user's rules and network, as the manual writes them."""

import numpy as np

import museviz as mv
from museviz.muse import equations
from museviz.muse.algorithm import Algorithm


class Impatient(Algorithm):
    surprise = mv.setting(1.5, "Surprise", "A row with this much loss gets a unit.", slider=(0.5, 5, 0.1))

    def should_grow(self, layer, x, y_prev, y):
        p = equations.forward(layer.weights, x, y_prev, self.settings).p
        return mv.Check("loss", equations.loss(p, y), self.surprise)


class Faulty(Algorithm):
    def should_prune(self, layer, x, y_prev, y):
        return mv.Check("share", 1 / (self.rows_seen - 301), 9)


class Sprouts(mv.Network):
    """Random tanh units under a softmax. Every so many mistakes bring a unit, and the oldest of six goes."""

    patience = mv.setting(10, "Patience", "Mistakes before a new unit.", bounds=(1, 1000))

    def start(self, features, classes):
        self.U, self.V = self.random.normal(size=(1, features)), np.zeros((classes, 1))
        self.numbers, self.mistakes = [1], 0

    def activations(self, X):
        return [np.tanh(X @ self.U.T)]

    def probabilities(self, X):
        return equations.softmax(self.activations(X)[0] @ self.V.T)

    def learn(self, X, y):
        p = self.probabilities(X)
        self.mistakes += int((p.argmax(axis=1) != y).sum())
        self.V -= 0.1 * (p - np.eye(len(self.V))[y]).T @ self.activations(X)[0]
        if self.mistakes >= self.patience:
            self.reason, self.mistakes = f"It had made {self.mistakes} mistakes.", 0
            self.U = np.vstack([self.U, self.random.normal(size=X.shape[1])])[-6:]
            self.V = np.pad(self.V, ((0, 0), (0, 1)))[:, -6:]
            self.numbers = [*self.numbers, self.numbers[-1] + 1][-6:]

    def parts(self):
        return [mv.Part(self.U, np.zeros(len(self.U)), self.V, units=np.array(self.numbers))]
