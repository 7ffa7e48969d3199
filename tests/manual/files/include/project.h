// Stands for the headers of a project.
