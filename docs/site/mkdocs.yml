# Zensical's settings. build.py copies them beside the pages, and adds the navigation.
site_name: peaslab
site_description: Write a world once, put any agent in it, and know exactly how good it is and why it acted.
docs_dir: pages
site_dir: html
use_directory_urls: false
extra_css: [style.css]

theme:
  font: false # so that a page loads nothing from another server
  icon: { logo: lucide/bot }
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - search.highlight
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions:
  - tables
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } } # as GitHub's
  - pymdownx.highlight
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../../.typing] # where the folders lie under the name peaslab
          options:
            docstring_style: null
            extensions: [../../docs/site/docstrings.py]
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
