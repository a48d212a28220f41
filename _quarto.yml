# Quarto renders only notebooks that papermill has run.
# The template replaces Bootstrap and Quarto's scripts, which do not load from file://.
project:
  type: default
  output-dir: _site
  render: ["*.ipynb"]
execute:
  enabled: false
format:
  html:
    minimal: true
    theme: none
    template: page.html
    include-in-header: title.html
    html-math-method: plain
    section-divs: false
    highlight-style: none
    html-table-processing: none # Quarto would otherwise rewrite the tables' cells
