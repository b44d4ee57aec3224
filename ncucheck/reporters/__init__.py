"""Turns results into output: a folder for each command, and a file for each format.

Names from a profile are data in every format, never markup.
"""
