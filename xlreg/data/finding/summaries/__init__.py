"""Rows that sum up other rows, which must not be fitted as if they were cases.

A row is a summary if its formulas aggregate its own columns, or if its numbers are the sums or
means of a block of other rows, beyond chance. A label lowers the evidence that this takes.
"""
