"""Documents as prose: plain text, HTML, Markdown, reStructuredText, Word and PDF.

Each reader gives paragraphs, and imports its library only when it meets a file.
"""
