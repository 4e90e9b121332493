"""The compiled training phase. It has a folder to itself, so that edits elsewhere keep its machine code."""
