"""Recording a run: what a learner must offer, how it is taken through its rows, and how it is replayed."""
