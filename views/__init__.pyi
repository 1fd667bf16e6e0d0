from .markup import html_table as html_table
