"""Results as a page, and as figures for papers.

`results` reads runs, `series` turns them into numbers, `figures` and `heat_map` draw those,
`plates` gives each figure its caption, `contents` chooses among them, and `page` writes it all.
"""
