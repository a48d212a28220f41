# Quarto renders each notebook's prose and code. The outputs that papermill gave are put in afterwards.
# The template replaces Bootstrap and Quarto's scripts, which do not load from file://.
project:
  type: default
  output-dir: _site
  render: ["*.md"]
format:
  html:
    minimal: true
    theme: none
    template: page.html
    html-math-method: plain
    section-divs: false
    code-copy: false
