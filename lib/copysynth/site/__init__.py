"""The report: notebooks run by papermill, the pieces that they show, and the Quarto site."""
