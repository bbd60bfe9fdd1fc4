load_from:
  - python_module:
      module_name: reviews_dag.definitions
      location_name: reviews_dag
