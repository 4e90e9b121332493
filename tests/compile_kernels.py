"""Fills Numba's cache before the tests start, so that their workers and servers do not each compile."""

import museviz as mv

if __name__ == "__main__":
    data = mv.datasets.load("lines", rows=200)
    mv.prequential(mv.MuseRNN(), data)
    mv.ial.train(data)
    mv.sweep(data, "rnn", jobs=1)
