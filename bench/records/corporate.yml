# Model-written. For each step of the data set, counted from 1: a write's records or a read's SQL.
1:
  - {type: Employee, values: {full_name: Alice Smith, job_title: Software Engineer, department: Engineering}}
  - {type: Company, values: {company_name: Globex Corp, industry: technology}}
  - {type: Project, values: {project_name: Phoenix, project_start: "2024-11-29"}}
  - {type: EmploymentRelation, values: {employee: Alice Smith, company: Globex Corp}}
  - {type: ProjectAssignment, values: {employee: Alice Smith, project: Phoenix}}
2:
  - {type: Employee, values: {full_name: Bob Johnson, job_title: Product Manager, department: AI innovations}}
  - {type: Company, values: {company_name: Initech}}
  - {type: EmploymentRelation, values: {employee: Bob Johnson, company: Initech}}
3: &title SELECT job_title FROM Employee WHERE full_name = 'Alice Smith'
4: &department SELECT department FROM Employee WHERE full_name = 'Alice Smith'
5: &alice_employer |
  SELECT company_name FROM Company c
  JOIN EmploymentRelation r ON r.company = c.id JOIN Employee e ON e.id = r.employee
  WHERE full_name = 'Alice Smith'
6: &project |
  SELECT project_name FROM Project p
  JOIN ProjectAssignment a ON a.project = p.id JOIN Employee e ON e.id = a.employee
  WHERE full_name = 'Alice Smith'
7: |
  SELECT full_name FROM Employee e WHERE NOT EXISTS (
    SELECT 1 FROM EmploymentRelation r JOIN Company c ON c.id = r.company
    WHERE r.employee = e.id AND company_name = 'Initech')
8: |
  SELECT count(*) FROM Employee e WHERE NOT EXISTS (
    SELECT 1 FROM ProjectAssignment a JOIN Project p ON p.id = a.project
    WHERE a.employee = e.id AND project_name = 'Phoenix')
9:
  - {type: Project, values: {project_name: Phoenix, project_end: "2026-09-03"}}
10: SELECT project_end FROM Project WHERE project_name = 'Phoenix'
11:
  - {type: Project, values: {project_name: Astra, project_start: "2024-01-15", project_end: "2026-03-03"}}
  - {type: ProjectAssignment, values: {employee: Bob Johnson, project: Astra}}
12: |
  SELECT project_name FROM Project
  WHERE project_name IN ('Phoenix', 'Astra') AND project_start IS NOT NULL
  ORDER BY project_start LIMIT 1
13: |
  SELECT count(*) FROM Project
  WHERE project_start <= '2025-12-31' AND (project_end IS NULL OR project_end >= '2025-01-01')
14: SELECT project_name FROM Project WHERE project_start > '2024-03-31' OR project_end < '2024-03-01'
15:
  - {type: Employee, values: {full_name: Alice Smith, job_title: Senior Software Engineer}}
16: *title
17:
  - {type: Employee, values: {full_name: Alice Smith, department: null}}
18: *department
19:
  - {type: EmploymentRelation, delete: true, values: {employee: Alice Smith, company: Globex Corp}}
  - {type: Company, values: {company_name: Initech, industry: consulting}}
  - {type: EmploymentRelation, values: {employee: Alice Smith, company: Initech}}
20: *alice_employer
21: &companies SELECT company_name FROM Company
22:
  - {type: ProjectAssignment, delete: true, values: {employee: Alice Smith, project: Phoenix}}
23: *project
24:
  - {type: Company, key: Initech, values: {company_name: Initrode}}
  - {type: EmploymentRelation, values: {employee: Alice Smith, company: Initrode}}
25: *alice_employer
26: &bob_employer |
  SELECT company_name FROM Company c
  JOIN EmploymentRelation r ON r.company = c.id JOIN Employee e ON e.id = r.employee
  WHERE full_name = 'Bob Johnson'
27:
  - {type: Company, delete: true, key: Initrode}
28: *alice_employer
29: *bob_employer
30: *companies
31:
  - {type: Company, values: {company_name: Surge Ltd.}}
  - {type: Employee, values: {full_name: Alice Smith, job_title: consultant}}
  - {type: EmploymentRelation, values: {employee: Alice Smith, company: Surge Ltd.}}
32: *alice_employer
33: *companies
34: |
  SELECT company_name FROM Company c WHERE NOT EXISTS (
    SELECT 1 FROM EmploymentRelation r JOIN Employee e ON e.id = r.employee
    WHERE r.company = c.id AND full_name = 'Bob Johnson')
35: SELECT full_name FROM Employee WHERE id IN (SELECT employee FROM EmploymentRelation)
# Every name that a company had while she worked there.
36: |
  SELECT DISTINCT company_name FROM Company_history c
  JOIN EmploymentRelation_history r ON r.company = c.id JOIN Employee e ON e.id = r.employee
  WHERE full_name = 'Alice Smith'
    AND (c.valid_to IS NULL OR r.valid_from < c.valid_to)
    AND (r.valid_to IS NULL OR c.valid_from < r.valid_to)
37: |
  WITH job AS (
    SELECT company_name, r.valid_from AS began FROM EmploymentRelation_history r
    JOIN Employee e ON e.id = r.employee
    JOIN Company_history c ON c.id = r.company
      AND c.valid_from <= r.valid_from AND (c.valid_to IS NULL OR r.valid_from < c.valid_to)
    WHERE full_name = 'Alice Smith')
  SELECT company_name FROM job
  WHERE began < (SELECT min(began) FROM job WHERE company_name = 'Initech')
  ORDER BY began DESC LIMIT 1
