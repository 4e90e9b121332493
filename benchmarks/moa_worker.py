"""Runs one of MOA's models for `against_moa.py`, in CapyMOA's own environment.

Each line of input is a JSON list of a model's name and an ARFF file. The answer is a line of JSON with the
predictions and the CPU seconds. Only MOA's own Java loop is timed, over rows that are already in memory.
"""

import json
import sys
import time

import jpype
from capymoa import classifier
from capymoa.evaluation import prequential_evaluation
from capymoa.stream import ARFFStream

MODELS = {
    "ARF": lambda schema: classifier.AdaptiveRandomForestClassifier(schema, ensemble_size=30),
    "SRP": lambda schema: classifier.StreamingRandomPatches(schema, ensemble_size=30),
    "SAM-kNN": lambda schema: classifier.SAMkNN(schema, limit=1000),
    "Hoeffding tree": classifier.HoeffdingTree,
    "naive Bayes": classifier.NaiveBayes,
}


def in_memory(path: str) -> ARFFStream:
    stream = ARFFStream(path)
    file = stream.moa_stream
    rows = jpype.JClass("com.yahoo.labs.samoa.instances.Instances")(file.getHeader(), 0)
    while file.hasMoreInstances():
        rows.add(file.nextInstance().getData())
    stream.moa_stream = jpype.JClass("moa.streams.CachedInstancesStream")(rows)
    return stream


for line in sys.stdin:
    name, path = json.loads(line)
    stream = in_memory(path)
    model, start = MODELS[name](stream.get_schema()), time.process_time()
    results = prequential_evaluation(stream, model, store_predictions=True)
    seconds = time.process_time() - start
    print(json.dumps([[int(one) for one in results.predictions()], seconds]), flush=True)
