openapi: 3.1.0
info:
  title: perfledger
  version: 0.1.0
  summary: Performance results in, history and explanations out.
  description: |
    Errors are RFC 9457 problem details; `detail` names the cause and what to do.
    Names travel in the query, and a parameter with an empty value counts as absent.
    Under `/api/v1`, a parameter that the operation does not list is refused with 400; one that takes
    files refuses only what looks like a misspelling. Blanks around a machine, revision, branch or
    test are dropped. An unknown `Content-Encoding` is refused with 415.
    A list is `{"items": [...], "next": cursor}`: pass `next` as `cursor` until it is null.
    With `format=csv` a list is whole, unless `limit` cuts it; the header `X-Next-Cursor` then
    holds the cursor. Each operation's `x-scope` is the scope that its token needs; the server's
    `--anonymous` says which scopes need no token.
servers:
  - url: .
    description: Where this document came from, which may be below a path prefix.
security:
  - {}
  - bearer: []
  - lntToken: []
tags:
  - {name: service, description: The server itself.}
  - {name: access, description: Tokens and the audit trail.}
  - {name: runs, description: Uploads and what they held.}
  - {name: suites, description: Suites and the names in them.}
  - {name: regressions, description: What detection has found.}
  - {name: results, description: History and statistics.}
  - {name: lnt, description: "The addresses of LNT version 4, in LNT's own shapes."}
  - {name: lnt5, description: "The addresses of LNT version 5, whose shapes LNT documents. Each one under /api/suites/{suite} is also under /api/projects/PROJECT/suites/SUITE, for the suite PROJECT.SUITE."}

paths:
  /healthz:
    get:
      operationId: health
      tags: [service]
      summary: Whether the process is alive
      x-scope: none
      responses:
        '200': {$ref: '#/components/responses/Health'}
        default: {$ref: '#/components/responses/Problem'}

  /readyz:
    get:
      operationId: readiness
      tags: [service]
      summary: Whether the database is migrated, and takes new connections
      x-scope: none
      responses:
        '200': {$ref: '#/components/responses/Health'}
        default: {$ref: '#/components/responses/Problem'}

  /metrics:
    get:
      operationId: monitoring
      tags: [service]
      summary: This server's counters and gauges, for Prometheus
      description: It takes a token for all suites, or `PERFLEDGER_METRICS_TOKEN`, and answers while the database is away.
      x-scope: read
      responses:
        '200':
          description: The text format, version 0.0.4.
          content:
            text/plain: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}

  /openapi.yaml:
    get:
      operationId: contract
      tags: [service]
      summary: This document
      x-scope: none
      responses:
        '200':
          description: The contract of the running server.
          content:
            application/yaml: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}

  /openapi.json:
    get:
      operationId: contractAsJson
      tags: [service]
      summary: This document, as JSON
      x-scope: none
      responses:
        '200':
          description: The contract of the running server.
          content:
            application/json: {schema: {type: object}}
        default: {$ref: '#/components/responses/Problem'}

  /:
    get:
      operationId: dashboard
      tags: [service]
      summary: The dashboard
      x-scope: none
      responses:
        '200':
          description: The page; in a build without the dashboard, links to the JSON.
          content:
            text/html: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}

  /assets/{name}:
    get:
      operationId: dashboardAsset
      tags: [service]
      summary: A file that the dashboard loads
      x-scope: none
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: The file, with an `ETag`.
          content:
            text/javascript: {schema: {type: string}}
            text/css: {schema: {type: string}}
            text/plain: {schema: {type: string}}
            image/svg+xml: {schema: {type: string}}
        '304': {description: It is the one that `If-None-Match` names.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/formats:
    get:
      operationId: listFormats
      tags: [runs]
      summary: List the formats that can be uploaded
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The formats, in the order of detection.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items:
                    type: array
                    items:
                      type: object
                      required: [name, summary]
                      properties:
                        name: {type: string}
                        summary: {type: string}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/parse:
    post:
      operationId: parse
      tags: [runs]
      summary: Show the report of a file, and store nothing
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/inputFormat'
        - $ref: '#/components/parameters/uploadTest'
        - $ref: '#/components/parameters/filename'
      requestBody: {$ref: '#/components/requestBodies/Files'}
      responses:
        '200':
          description: The report.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Report'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/changepoints:
    post:
      operationId: changepoints
      tags: [results]
      summary: Find where a series of your own changed level, and store nothing
      x-scope: read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [samples]
              properties:
                samples:
                  type: array
                  description: The samples of each revision, oldest first. An empty list or null is a gap.
                  items: {type: [array, number, 'null'], items: {type: [number, 'null']}}
                minimum_step: {type: number, minimum: 0, default: 0.005, description: The smallest relative change to report.}
      responses:
        '200':
          description: The changes, oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [changes, drifts]
                properties:
                  drifts:
                    type: array
                    description: Where the level crept in many small moves.
                    items:
                      type: object
                      required: [previous, index, before, after, change]
                      properties:
                        previous: {type: integer, description: The last revision of the old level.}
                        index: {type: integer, description: 'The first revision of the new level, or the newest if it still creeps.'}
                        before: {type: number}
                        after: {type: number}
                        change: {type: [number, 'null'], description: after / before - 1; null if `before` is 0.}
                  changes:
                    type: array
                    items:
                      type: object
                      required: [index, previous, earliest, latest, before, after, change, score, confidence, provisional]
                      properties:
                        index: {type: integer, description: 'The likeliest first revision of the new level, from 0.'}
                        earliest: {type: integer, description: 'With `latest`, the range around `index` that should hold the change.'}
                        latest: {type: integer}
                        previous: {type: integer, description: The last revision of the old level.}
                        before: {type: number}
                        after: {type: number}
                        change: {type: [number, 'null'], description: after / before - 1; null if `before` is 0.}
                        score: {type: [number, 'null'], description: The step in standard errors.}
                        confidence: {type: number, description: How often such a change has proved to be real.}
                        provisional: {type: boolean, description: Too young to be told from a burst of noise.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/caller:
    get:
      operationId: getCaller
      tags: [access]
      summary: Tell the caller what it may do
      description: A token that is sent and is not valid gets 401.
      x-scope: none
      parameters:
        - {name: suite, in: query, description: Gives `scope` for this suite., schema: {type: string}}
      responses:
        '200':
          description: The caller.
          content:
            application/json:
              schema:
                type: object
                required: [name, scope, suites, expires_at, anonymous]
                properties:
                  name: {type: [string, 'null'], description: Of the token; null without one.}
                  scope: {type: string, enum: [none, read, write, admin], description: What the caller may do in `suites`.}
                  suites: {$ref: '#/components/schemas/TokenSuites'}
                  expires_at: {type: [string, 'null'], format: date-time}
                  anonymous: {type: string, enum: [none, read, write], description: What it may do in any other suite.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/tokens:
    get:
      operationId: listTokens
      tags: [access]
      summary: List tokens
      description: An admin of some suites sees only the tokens that reach no further than those.
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The tokens, oldest first.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items: {type: array, items: {$ref: '#/components/schemas/Token'}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: createToken
      tags: [access]
      summary: Make a token
      description: It cannot reach further or last longer than the caller's, and by default has the same suites and expiry.
      x-scope: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, scope]
              properties:
                name: {type: string}
                scope: {type: string, enum: [read, write, admin]}
                suites: {$ref: '#/components/schemas/TokenSuites'}
                expires_at: {type: [string, 'null'], description: 'ISO 8601, or a lifetime such as `90d`, `12h` or `30s`.'}
      responses:
        '201':
          description: The token, with its text.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Token'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/tokens/{id}:
    parameters:
      - $ref: '#/components/parameters/id'
    delete:
      operationId: revokeToken
      tags: [access]
      summary: Revoke a token
      x-scope: admin
      responses:
        '204': {description: 'Revoked, on every server.'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/audit:
    get:
      operationId: listAudit
      tags: [access]
      summary: List deletions and changes of configuration
      description: An admin of some suites sees only their records.
      x-scope: admin
      parameters:
        - {name: suite, in: query, description: Only the records of this suite., schema: {type: string}}
        - {name: search, in: query, description: 'Only records whose actor, action or details hold this text.', schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The records, newest first.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items:
                    type: array
                    items:
                      type: object
                      required: [time, actor, token_id, client, request_id, suite, action, details]
                      properties:
                        time: {type: string, format: date-time}
                        actor: {type: string, description: 'The name of the token, `anonymous` or `command line (USER)`.'}
                        token_id: {type: [integer, 'null']}
                        client: {type: [string, 'null'], description: The address of the peer.}
                        request_id: {type: [string, 'null']}
                        suite: {type: [string, 'null']}
                        action: {type: string, description: 'The method and path, or the command.'}
                        details: {type: object, description: 'The `query` and `body` with possible secrets withheld, and what was affected.'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites:
    get:
      operationId: listSuites
      tags: [suites]
      summary: List suites
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The suites, by name.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items: {type: array, items: {$ref: '#/components/schemas/Suite'}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}:
    parameters:
      - $ref: '#/components/parameters/suite'
    get:
      operationId: getSuite
      tags: [suites]
      summary: Read a suite's settings
      x-scope: read
      responses:
        '200': {$ref: '#/components/responses/Suite'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      operationId: putSuite
      tags: [suites]
      summary: Configure a suite, creating it if need be
      x-scope: admin
      requestBody: {$ref: '#/components/requestBodies/SuiteSettings'}
      responses:
        '200': {$ref: '#/components/responses/Suite'}
        '201': {$ref: '#/components/responses/Suite'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      operationId: patchSuite
      tags: [suites]
      summary: Configure a suite
      description: A new order or default branch applies to the whole history at once.
      x-scope: admin
      requestBody: {$ref: '#/components/requestBodies/SuiteSettings'}
      responses:
        '200': {$ref: '#/components/responses/Suite'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteSuite
      tags: [suites]
      summary: Delete a suite and all it holds
      x-scope: admin
      responses:
        '204': {description: Deleted.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/runs:
    parameters:
      - $ref: '#/components/parameters/suite'
    post:
      operationId: upload
      tags: [runs]
      summary: Upload files as one run
      description: |
        The suite, machine, tests and metrics are created as needed. A refusal stores nothing.
        An LNT report brings its own machine and revision; other formats need them here.
        In a multipart body the parameters may also be fields.

        Retrying is safe. For the same machine, revision, branch and test, an upload repeats an
        earlier one if both have the same `Idempotency-Key` or, unless both have a key, the same
        unpacked files and names.
      x-scope: write
      parameters:
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - {name: revision, in: query, description: 'A commit, version or number.', schema: {type: string}}
        - $ref: '#/components/parameters/uploadTest'
        - {name: branch, in: query, description: Absent or the default branch means the main line., schema: {type: string}}
        - {name: start_time, in: query, description: 'When the measurement started, if not just now; written as `revision_time` is. An LNT report''s own comes first.', schema: {type: string}}
        - {name: revision_time, in: query, description: 'When the revision was made: ISO 8601, or seconds since 1970.', schema: {type: string}}
        - {name: ordinal, in: query, description: Orders revisions that have the same time., schema: {type: integer}}
        - {name: parameters, in: query, description: 'A JSON object of the machine''s parameters for this run, such as `{"compiler": "gcc-14"}`. A changed value is never refused.', schema: {type: string}}
        - {name: source_root, in: query, description: 'The absolute path of the checkout where the program was built, or several joined by `:`. Profiles name the source files under it without that prefix.', schema: {type: string}}
        - {name: artifact, in: query, description: 'A file that was measured, as `NAME:SIZE:HASH`. It may be repeated. A series does not change while its artifacts keep their hashes.', schema: {type: string}}
        - $ref: '#/components/parameters/inputFormat'
        - $ref: '#/components/parameters/filename'
        - {name: Idempotency-Key, in: header, description: Any text that names this attempt., schema: {type: string}}
      requestBody: {$ref: '#/components/requestBodies/Files'}
      responses:
        '201':
          description: The run is committed.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Receipt'}
        '200':
          description: A retry; this is the first attempt's run.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Receipt'}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: listRuns
      tags: [runs]
      summary: List runs
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - {name: revision, in: query, schema: {type: string}}
        - {name: branch, in: query, description: Absent means every branch., schema: {type: string}}
        - {name: test, in: query, description: The `test` that the upload gave., schema: {type: string}}
        - {name: search, in: query, description: 'Only runs whose revision, machine, branch, format or any test holds this text, in any case.', schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The runs, newest first, without their content.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items: {type: array, items: {$ref: '#/components/schemas/Run'}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/runs/{id}:
    parameters:
      - $ref: '#/components/parameters/suite'
      - $ref: '#/components/parameters/id'
    get:
      operationId: getRun
      tags: [runs]
      summary: Read a run
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The run with its content; as CSV, a row for each sample.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema: {$ref: '#/components/schemas/Run'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteRun
      tags: [runs]
      summary: Delete a run
      x-scope: admin
      responses:
        '204': {description: Deleted.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/runs/{id}/reparse:
    post:
      operationId: reparseRun
      tags: [runs]
      summary: Parse a run's stored files again
      description: |
        Replaces its samples, profiles, timelines, tables and warnings. Its id, machine, revision,
        branch and times stay, and the same upload is still a retry. 409 if its files are no longer
        kept. `perfledger reparse` does a whole suite.
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/id'
      responses:
        '200':
          description: The run as it is now.
          content:
            application/json:
              schema:
                type: object
                required: [id, format, series, series_before, warnings]
                properties:
                  id: {type: integer}
                  format: {type: string}
                  series: {type: integer}
                  series_before: {type: integer}
                  warnings: {$ref: '#/components/schemas/Warnings'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/runs/{id}/files/{n}:
    get:
      operationId: getFile
      tags: [runs]
      summary: Download a file as it was uploaded
      description: |
        A recording can hold a program's memory, so this needs a token whatever `--anonymous` says,
        except for a local request that may write without one.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/id'
        - {name: n, in: path, required: true, description: "Its place in the run's `files`, from 0.", schema: {type: integer}}
      responses:
        '200':
          description: The file, byte for byte.
          content:
            application/octet-stream: {}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/runs/{id}/timelines:
    get:
      operationId: listTimelines
      tags: [runs]
      summary: Read a run's timelines
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/id'
        - $ref: '#/components/parameters/testPattern'
        - $ref: '#/components/parameters/namePattern'
        - {name: points, in: query, description: 'Thin each to at most this many points, keeping its peaks.', schema: {type: integer, minimum: 2}}
        - name: view
          in: query
          description: |
            `gpu-bandwidth` gives a row for each copy: `time` in seconds, the `GPU`'s index, and
            its throughput in nvprof's GB/s (2^30 B/s) under `HtoD`, `DtoH` or `DtoD`.
          schema: {type: string, enum: [gpu-bandwidth]}
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The timelines, whole unless `limit` is given.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items:
                    type: array
                    items:
                      anyOf:
                        - $ref: '#/components/schemas/Timeline'
                        - $ref: '#/components/schemas/GpuCopy'
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/runs/{id}/tables:
    get:
      operationId: listTables
      tags: [runs]
      summary: Read a run's tables
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/id'
        - $ref: '#/components/parameters/testPattern'
        - $ref: '#/components/parameters/namePattern'
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The tables. In CSV each has its own heading, and a blank line parts them.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items: {type: array, items: {$ref: '#/components/schemas/Table'}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/history:
    post:
      operationId: importHistory
      tags: [runs]
      summary: Store the results of many revisions from one file
      description: |
        Takes a CSV with a column `revision` or `date`, or github-action-benchmark's `data.js`, and makes a
        run for each machine and revision. A refusal stores nothing. A series that the machine already has
        at a revision is left out, so retrying is safe. Regressions in these runs are not announced.
      x-scope: write
      parameters:
        - $ref: '#/components/parameters/suite'
        - {name: machine, in: query, description: The machine of results that name none., schema: {type: string}}
        - {name: test, in: query, description: Put before the names of all tests., schema: {type: string}}
        - $ref: '#/components/parameters/filename'
      requestBody: {$ref: '#/components/requestBodies/Files'}
      responses:
        '201':
          description: Runs were added.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/HistoryReceipt'}
        '200':
          description: The suite had all of it.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/HistoryReceipt'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/symbols:
    get:
      operationId: listSymbols
      tags: [runs]
      summary: List the build ids whose symbols the suite has
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - {name: build_id, in: query, description: 'Only this one, in hexadecimal.', schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The symbol tables, by build id.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items: {type: array, items: {$ref: '#/components/schemas/SymbolTable'}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: addSymbols
      tags: [runs]
      summary: Store symbols for recordings, without making a run
      description: |
        Takes programs, libraries, debug files or a `perf archive`. Only their symbol tables are kept,
        and the table of a build id only ever gains, so a repeat changes nothing. Stored runs that gain by
        them are parsed again, the newest three before the reply.
      x-scope: write
      parameters:
        - $ref: '#/components/parameters/suite'
      requestBody: {$ref: '#/components/requestBodies/Files'}
      responses:
        '200':
          description: The symbol tables that the files held.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/SymbolTable'}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/machines:
    get:
      operationId: listMachines
      tags: [suites]
      summary: List machines
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The machines, oldest first.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items: {type: array, items: {$ref: '#/components/schemas/Machine'}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/machines/{id}:
    parameters:
      - $ref: '#/components/parameters/suite'
      - $ref: '#/components/parameters/id'
    get:
      operationId: getMachine
      tags: [suites]
      summary: Read a machine
      x-scope: read
      responses:
        '200': {$ref: '#/components/responses/Machine'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      operationId: patchMachine
      tags: [suites]
      summary: Rename a machine, or replace its parameters
      x-scope: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string}
                parameters: {type: object}
      responses:
        '200': {$ref: '#/components/responses/Machine'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteMachine
      tags: [suites]
      summary: Delete a machine and its runs
      x-scope: admin
      responses:
        '204': {description: Deleted.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/machines/{id}/merge:
    post:
      operationId: mergeMachine
      tags: [suites]
      summary: Move a machine's runs to another, and delete it
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/id'
        - {name: into, in: query, description: The name of the machine that stays., schema: {type: string}}
        - {name: into_id, in: query, description: Or its id., schema: {type: integer}}
      responses:
        '200': {$ref: '#/components/responses/Machine'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/tests:
    get:
      operationId: listTests
      tags: [suites]
      summary: List tests
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - {name: metric, in: query, description: Only the tests that have this metric., schema: {type: string}}
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The tests, in order of first upload.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items: {type: array, items: {$ref: '#/components/schemas/Test'}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/tests/{id}:
    patch:
      operationId: patchTest
      tags: [suites]
      summary: Rename a test, keeping its history
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/id'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string}
      responses:
        '200':
          description: The test.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Test'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/metrics:
    parameters:
      - $ref: '#/components/parameters/suite'
      - {name: test, in: query, description: "This test's settings rather than the suite's defaults.", schema: {type: string}}
    get:
      operationId: listMetrics
      tags: [suites]
      summary: List metrics
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The metrics, in order of first upload.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items: {type: array, items: {$ref: '#/components/schemas/Metric'}}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      operationId: patchMetric
      tags: [suites]
      summary: Set a metric's unit, direction, threshold or budget
      description: Without `test`, a setting replaces what single tests had.
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/metric'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                unit: {type: string, description: A label for the stored values; none is converted.}
                relabel: {type: boolean, description: Needed to replace a unit that an upload stated.}
                higher_is_better: {type: boolean}
                threshold: {type: [number, 'null'], minimum: 0, description: '`null` brings back the default; for one test, the metric''s.'}
                max: {type: [number, 'null'], description: 'The budget''s upper limit, in the series'' unit. `null` removes it; one test then has the metric''s.'}
                min: {type: [number, 'null'], description: The lower limit likewise.}
                ignore_same_hash: {type: boolean}
      responses:
        '200':
          description: The metric.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Metric'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/revisions:
    get:
      operationId: listRevisions
      tags: [suites]
      summary: List the revisions that have runs on the main line or a branch
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/branch'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - {name: order, in: query, description: Which come first., schema: {type: string, enum: [oldest, newest], default: oldest}}
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The revisions, in the suite's order.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items:
                    type: array
                    items:
                      type: object
                      required: [id, name, time, ordinal, arrived_at]
                      properties:
                        id: {type: integer}
                        name: {type: string}
                        time: {type: [string, 'null'], format: date-time}
                        ordinal: {type: [integer, 'null']}
                        tag: {$ref: '#/components/schemas/RevisionTag'}
                        fields: {$ref: '#/components/schemas/RevisionFields'}
                        arrived_at: {type: string, format: date-time}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/commits:
    parameters:
      - $ref: '#/components/parameters/suite'
    get:
      operationId: listCommits
      tags: [suites]
      summary: List the commits of the main line, oldest first
      x-scope: read
      parameters:
        - {name: from, in: query, description: Start after this commit., schema: {type: string}}
        - {name: to, in: query, description: End with this commit., schema: {type: string}}
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: A page of commits. A machine narrows `measured` to its own runs.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/Commit'}}
                  next: {$ref: '#/components/schemas/Cursor'}
            text/csv: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: addCommits
      tags: [suites]
      summary: Add commits to the suite's graph, and name the default branch's tip
      description: |
        Commits may come in any order, in pieces, and more than once. The suite is made if need be. A
        cycle, or parents that differ from the stored ones, gets 409 and stores nothing.
      x-scope: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                commits:
                  type: array
                  items:
                    type: object
                    required: [id, parents]
                    properties:
                      id: {type: string}
                      parents: {type: array, items: {type: string}, description: 'The true parents, the first one first.'}
                      time: {type: [number, string, 'null'], description: 'Seconds since 1970, or ISO 8601.'}
                      author: {type: [string, 'null'], description: An address in it is dropped.}
                      subject: {type: [string, 'null']}
                main:
                  type: [object, 'null']
                  required: [tip]
                  description: A tip that has not come yet takes effect when it does. A stale one is ignored, and so is one of an unrelated history.
                  properties:
                    force: {type: boolean, description: 'Take the tip in any case, if its commit is stored or in this request.'}
                    branch: {type: [string, 'null']}
                    tip: {type: string}
                    repository: {type: [string, 'null'], description: 'Whose tip it is, as `owner/name`. The tip of a repository other than the one that the suite follows may be ignored.'}
                    run_branch: {type: [string, 'null'], description: 'The branch of a run that the sender is about to store. If an admin made it the default branch, the tip of another is ignored.'}
                    fork: {type: boolean, description: 'What a CI job knows: false if it builds this tip for the project itself, true if its repository is a fork.'}
                ask: {type: array, items: {type: string}, description: Commits that the sender could send.}
      responses:
        '200':
          description: The commits are stored.
          content:
            application/json:
              schema:
                type: object
                required: [added, missing, gaps, main]
                properties:
                  added: {type: integer}
                  missing: {type: array, items: {type: string}, description: Those of `ask` that the suite lacks.}
                  gaps: {type: array, items: {type: string}, description: 'Up to 1,000 parents that the suite lacks, the newest first.'}
                  main:
                    type: [object, 'null']
                    properties:
                      branch: {type: [string, 'null'], description: Null means `main` or `master`.}
                      tip: {type: string}
                      repository: {type: string, description: 'The one that the suite follows, if a sender has named it.'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/branches:
    get:
      operationId: listBranches
      tags: [suites]
      summary: List the branches beside the main line
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The branches, by name.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items:
                    type: array
                    items:
                      type: object
                      required: [name]
                      properties:
                        name: {type: string}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/regressions:
    get:
      operationId: listRegressions
      tags: [regressions]
      summary: List regressions, by age or by harm
      description: |
        With `test`, `metric` or `search` (a part of a test's name), only the changes that match are
        given and counted. CSV has a row for each change.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - {name: state, in: query, description: 'States, joined by commas; all if absent.', schema: {type: string}}
        - {name: kind, in: query, schema: {type: string, enum: [regression, improvement, all], default: regression}}
        - {name: type, in: query, description: 'Some of step, drift, budget and function, joined by commas.', schema: {type: string}}
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/testPattern'
        - {name: metric, in: query, schema: {type: string}}
        - {name: revision, in: query, schema: {type: string}}
        - {name: branch, in: query, description: 'Absent means the main line, and `*` the main line and every branch.', schema: {type: string}}
        - {name: sort, in: query, description: '`harm` puts the largest `harm` first. Findings of one function follow, and then those that the data no longer shows.', schema: {type: string, enum: [newest, harm], default: newest}}
        - {name: group, in: query, description: 'Gives one item for the findings of one branch, revision, kind and type: the first in the order, with the rest in `others`. Not for CSV.', schema: {type: string, enum: [commit]}}
        - {name: changes, in: query, description: Only so many of the largest changes of each., schema: {type: integer, minimum: 0}}
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: A page of regressions.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  notice: {type: [string, 'null'], description: Why recent runs are not examined for regressions; null if they are.}
                  totals:
                    type: object
                    description: How many regressions of each state pass the filters other than `state`, on all pages.
                    properties: {new: {type: integer}, confirmed: {type: integer}, accepted: {type: integer}, false-alarm: {type: integer}, fixed: {type: integer}, retracted: {type: integer}}
                  items: {type: array, items: {$ref: '#/components/schemas/Regression'}}
                  next: {$ref: '#/components/schemas/Cursor'}
            text/csv: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      operationId: patchRegressions
      tags: [regressions]
      summary: Triage many regressions at once
      description: If one edit is refused, none is saved.
      x-scope: write
      parameters:
        - $ref: '#/components/parameters/suite'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [items]
              properties:
                items:
                  type: array
                  minItems: 1
                  maxItems: 5000
                  items:
                    type: object
                    required: [id]
                    properties:
                      id: {type: integer}
                      state: {type: string, enum: [new, confirmed, accepted, false-alarm, fixed]}
                      note: {type: [string, 'null']}
                      bug: {type: [string, 'null'], description: An http or https link.}
                      based_on: {$ref: '#/components/schemas/TriageBase'}
      responses:
        '200':
          description: The regressions as they now are, in the order of the request.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/RegressionBrief'}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/regressions/{id}:
    parameters:
      - $ref: '#/components/parameters/suite'
      - $ref: '#/components/parameters/id'
    get:
      operationId: getRegression
      tags: [regressions]
      summary: Read a regression or improvement
      x-scope: read
      responses:
        '200': {$ref: '#/components/responses/Regression'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      operationId: patchRegression
      tags: [regressions]
      summary: Triage a regression
      x-scope: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                state:
                  type: string
                  enum: [new, confirmed, accepted, false-alarm, fixed]
                  description: '`new` takes the triage back, so that the state follows the data again.'
                note: {type: [string, 'null']}
                bug: {type: [string, 'null'], description: An http or https link.}
                based_on: {$ref: '#/components/schemas/TriageBase'}
                culprits:
                  type: [array, 'null']
                  description: Replaces those that are recorded.
                  items: {$ref: '#/components/schemas/Culprit'}
      responses:
        '200': {$ref: '#/components/responses/Regression'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/webhooks:
    parameters:
      - $ref: '#/components/parameters/suite'
    get:
      operationId: listWebhooks
      tags: [regressions]
      summary: List the webhooks, and how their deliveries went
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: All of them.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/Webhook'}}
                  next: {$ref: '#/components/schemas/Cursor'}
            text/csv: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: addWebhook
      tags: [regressions]
      summary: Have new regressions announced at an address
      description: |
        Each is POSTed once it stands, with the `event` `regression`. Follow-ups have the `event`
        `moved`, `retracted` or `fixed`. A message holds only the changes that the patterns match.
        It comes with `X-Perfledger-Signature: sha256=` and the hexadecimal HMAC-SHA-256
        of the body. Any answer but 2xx is tried again for six hours; redirects are not followed.
      x-scope: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              properties:
                url: {type: string, description: An http or https address.}
                secret: {type: string, minLength: 8, description: Made at random if absent.}
                format: {type: string, enum: [json, slack], default: json}
                all_branches: {type: boolean, default: false, description: 'Also announce regressions beside the main line.'}
                machines: {$ref: '#/components/schemas/Patterns'}
                tests: {$ref: '#/components/schemas/Patterns'}
                metrics: {$ref: '#/components/schemas/Patterns'}
      responses:
        '201':
          description: The webhook, with its secret.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Webhook'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/webhooks/{id}:
    delete:
      operationId: deleteWebhook
      tags: [regressions]
      summary: Delete a webhook and what it has yet to be sent
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/id'
      responses:
        '204': {description: Deleted.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/subscriptions:
    parameters:
      - $ref: '#/components/parameters/suite'
    get:
      operationId: listSubscriptions
      tags: [regressions]
      summary: List the mail subscriptions, and how their deliveries went
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: All of them.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/Subscription'}}
                  next: {$ref: '#/components/schemas/Cursor'}
            text/csv: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: addSubscription
      tags: [regressions]
      summary: Have regressions, a digest or both mailed to an address
      description: |
        Regressions and their follow-ups are mailed as webhooks get them. The answer is 409 if no
        server on the database has `--smtp`, or if the same subscription exists.
      x-scope: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [address]
              properties:
                address: {type: string, maxLength: 254, description: 'One address in ASCII, without a name.'}
                regressions: {type: boolean, default: true}
                digest: {type: [string, 'null'], enum: [daily, weekly, null]}
                all_branches: {type: boolean, default: false, description: 'Also announce regressions beside the main line.'}
                machines: {$ref: '#/components/schemas/Patterns'}
                tests: {$ref: '#/components/schemas/Patterns'}
                metrics: {$ref: '#/components/schemas/Patterns'}
      responses:
        '201':
          description: The subscription.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Subscription'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/subscriptions/{id}:
    delete:
      operationId: deleteSubscription
      tags: [regressions]
      summary: Delete a subscription and what it has yet to be sent
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/id'
      responses:
        '204': {description: Deleted.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/subscriptions/{id}/test:
    post:
      operationId: mailTest
      tags: [regressions]
      summary: Send a test mail
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/id'
      responses:
        '202': {description: The mail is queued. The list of subscriptions shows how it went.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/subscriptions/{id}/digest:
    post:
      operationId: mailDigest
      tags: [regressions]
      summary: Send the digest of the time since the last one
      x-scope: admin
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/id'
      responses:
        '202': {description: The mail is queued. The list of subscriptions shows how it went.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/series/changes:
    get:
      operationId: seriesChanges
      tags: [regressions]
      summary: The change points of one series, oldest first
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/test'
        - $ref: '#/components/parameters/metric'
        - $ref: '#/components/parameters/branch'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: Its regressions and improvements, without those that were retracted.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [id, kind, state, revision, previous_revision, before, after, change, provisional, fixed_revision]
                      properties:
                        id: {type: integer, description: Of the regression or improvement.}
                        kind: {type: string, enum: [regression, improvement]}
                        type: {type: string, enum: [step, drift, budget, function]}
                        state: {type: string}
                        revision: {type: string}
                        previous_revision: {type: string}
                        before: {type: number}
                        after: {type: number}
                        change: {type: [number, 'null']}
                        provisional: {type: boolean}
                        fixed_revision: {type: [string, 'null']}
            text/csv: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/series:
    get:
      operationId: series
      tags: [results]
      summary: One metric of one test on one machine, revision by revision
      description: The samples of a revision's runs pool. Failed samples are left out.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/test'
        - $ref: '#/components/parameters/metric'
        - $ref: '#/components/parameters/branch'
        - $ref: '#/components/parameters/from'
        - $ref: '#/components/parameters/to'
        - $ref: '#/components/parameters/last'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The points, oldest first.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [machine, test, metric, unit, higher_is_better, direction, points]
                properties:
                  machine: {type: string}
                  test: {type: string}
                  metric: {type: string}
                  unit: {type: string}
                  higher_is_better: {type: boolean}
                  max: {type: [number, 'null'], description: The upper limit of its budget.}
                  min: {type: [number, 'null'], description: The lower limit.}
                  baselines:
                    description: The series at each of the suite's baselines, whatever the range. The figures are null where it was not measured.
                    type: array
                    items:
                      type: object
                      required: [name, revision, value, min, max, mean]
                      properties:
                        name: {type: string}
                        revision: {type: string}
                        value: {type: [number, 'null'], description: The median.}
                        min: {type: [number, 'null']}
                        max: {type: [number, 'null']}
                        mean: {type: [number, 'null']}
                  direction: {$ref: '#/components/schemas/Direction'}
                  points:
                    type: array
                    items:
                      type: object
                      required: [revision, n, min, max, mean, median, stddev, time, runs]
                      properties:
                        revision: {type: string}
                        tag: {$ref: '#/components/schemas/RevisionTag'}
                        fields: {$ref: '#/components/schemas/RevisionFields'}
                        subject: {type: string, description: 'Of the commit, if the suite has it.'}
                        author: {type: string}
                        n: {type: integer}
                        min: {type: number}
                        max: {type: number}
                        mean: {type: number}
                        median: {type: number}
                        stddev: {$ref: '#/components/schemas/Deviation'}
                        time: {type: string, format: date-time, description: When the first run started.}
                        runs: {type: array, items: {type: integer}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/aggregate:
    get:
      operationId: aggregate
      tags: [results]
      summary: Statistics of one metric over groups of samples
      description: |
        Percentiles are exact, by linear interpolation. Failed samples are left out. A group's tests
        are converted to one unit; if they cannot be, the answer is 409.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/metric'
        - {name: group_by, in: query, description: 'Any of `machine`, `test` and `revision`, joined by commas.', schema: {type: string}}
        - {name: machine, in: query, description: 'A name, or a pattern with `*`.', schema: {type: string}}
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/testPattern'
        - {name: revision, in: query, description: 'A name, or a pattern with `*`.', schema: {type: string}}
        - $ref: '#/components/parameters/branch'
        - $ref: '#/components/parameters/from'
        - $ref: '#/components/parameters/to'
        - $ref: '#/components/parameters/last'
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The groups by machine, test and history; all of them unless `limit` is given.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [metric, items, next]
                properties:
                  metric: {type: string}
                  next: {$ref: '#/components/schemas/Cursor'}
                  items:
                    type: array
                    items:
                      type: object
                      required: [n, min, max, sum, mean, median, stddev, p90, p95, p99, geomean, unit]
                      properties:
                        machine: {type: string}
                        machine_id: {type: integer}
                        test: {type: string}
                        revision: {type: string}
                        n: {type: integer}
                        min: {type: number}
                        max: {type: number}
                        sum: {type: [number, 'null'], description: Null beyond the range of a double.}
                        mean: {type: number}
                        median: {type: number}
                        stddev: {$ref: '#/components/schemas/Deviation'}
                        p90: {type: number}
                        p95: {type: number}
                        p99: {type: number}
                        geomean: {type: [number, 'null'], description: Null unless every sample is positive.}
                        unit: {type: string}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/report:
    get:
      operationId: report
      tags: [regressions]
      summary: What happened on the main line between two times, and whether all is clear
      description: Each list has an exact `count`, and its worst `items`. docs/reports.md gives the rules.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - {name: since, in: query, description: 'A time, or a span before `until` such as 12h, 7d or 2w.', schema: {type: string, default: 1d}}
        - {name: until, in: query, description: 'A time, or a span before now. Absent means now.', schema: {type: string}}
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - {name: limit, in: query, description: Items in each list., schema: {type: integer, minimum: 1, maximum: 1000, default: 10}}
        - {name: format, in: query, schema: {type: string, enum: [json, markdown], default: json}}
      responses:
        '200':
          description: The report.
          content:
            text/markdown: {schema: {type: string}}
            application/json: {schema: {$ref: '#/components/schemas/SuiteReport'}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/series/recent:
    get:
      operationId: recentSeries
      tags: [results]
      summary: A page of a machine's tests, each with its recent levels
      description: |
        It lists the tests that the machine has ever measured, in order of first upload. `machine`
        or `machine_id` is required. A page has 50 tests unless `limit` says otherwise.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - {name: metric, in: query, description: "Only the tests that have this metric. Without it, a row shows its test's most important metric.", schema: {type: string}}
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/branch'
        - $ref: '#/components/parameters/to'
        - {name: last, in: query, description: So many of the machine's newest revisions., schema: {type: integer, minimum: 1, maximum: 200, default: 30}}
        - {name: sort, in: query, description: 'The order of all rows, largest first after `-`. Rows without the figure come last.', schema: {type: string, enum: [test, -test, latest, -latest, change, -change]}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: A row for each test.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [revisions, items, next]
                properties:
                  revisions: {type: array, items: {type: string}, description: Oldest first.}
                  next: {$ref: '#/components/schemas/Cursor'}
                  items:
                    type: array
                    items:
                      type: object
                      required: [test, metric, unit, direction, revision, latest, change, open_count, open_regressions, levels]
                      properties:
                        test: {type: string}
                        metric: {type: string}
                        unit: {type: string}
                        direction: {$ref: '#/components/schemas/Direction'}
                        revision: {type: [string, 'null'], description: The newest of `revisions` with a level.}
                        latest: {type: [number, 'null'], description: The level there.}
                        change: {type: [number, 'null'], description: 'Of `latest` from the median of the levels before it; 0.05 is +5%. It is no verdict.'}
                        open_count: {type: integer}
                        open_regressions: {type: array, items: {type: integer}, description: 'Ids, newest first. Without `metric`, those in any metric of the test.'}
                        levels: {type: array, items: {type: [number, 'null']}, description: One for each of `revisions`. Null where the test failed or did not run.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/trend:
    get:
      operationId: trend
      tags: [results]
      summary: A metric's geometric mean over all tests, revision by revision
      description: |
        Each test is set against its own last level, so a test that comes or goes causes no step.
        Without `machine`, every machine is listed that has the metric in the range. `last` counts
        each machine's revisions.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/metric'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/testPattern'
        - $ref: '#/components/parameters/branch'
        - $ref: '#/components/parameters/from'
        - $ref: '#/components/parameters/to'
        - $ref: '#/components/parameters/last'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: Each machine's points, oldest first.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [metric, machines]
                properties:
                  metric: {type: string}
                  machines:
                    type: array
                    items:
                      type: object
                      required: [machine, machine_id, unit, direction, change, points]
                      properties:
                        machine: {type: string}
                        machine_id: {type: integer}
                        unit: {type: [string, 'null'], description: Null if the tests differ in unit or direction.}
                        direction: {$ref: '#/components/schemas/Direction'}
                        change: {type: [number, 'null'], description: From the first point to the last; 0.05 is 5%. Null if there are `zero_steps`.}
                        zero_steps: {$ref: '#/components/schemas/ZeroSteps'}
                        points:
                          type: array
                          items:
                            type: object
                            required: [revision, index, value, tests, compared]
                            properties:
                              revision: {type: string}
                              index: {type: [number, 'null'], description: 'It starts at 1. In a trend with `zero_steps`, it is 0 where all tests are.'}
                              value: {type: [number, 'null'], description: 'The index, scaled to end at the geometric mean of the last point''s tests. Null without a unit.'}
                              tests: {type: integer, description: The tests with a level above zero here.}
                              compared: {type: integer, description: Those of them that had an earlier level.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/baselines:
    get:
      operationId: listBaselines
      tags: [suites]
      summary: List the named baselines
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: All of them, by name.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: '#/components/schemas/Baseline'}}
                  next: {$ref: '#/components/schemas/Cursor'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/baselines/{name}:
    parameters:
      - $ref: '#/components/parameters/suite'
      - {name: name, in: path, required: true, schema: {type: string}}
    put:
      operationId: putBaseline
      tags: [suites]
      summary: Give a revision a name, or move the name to another
      description: The name then serves wherever a read takes a revision, and retention keeps the revision's runs.
      x-scope: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [revision]
              properties:
                revision: {type: string, description: 'A revision of the suite, or another baseline.'}
                comment: {type: [string, 'null']}
      responses:
        '200':
          description: It was moved.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Baseline'}
        '201':
          description: It is new.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Baseline'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteBaseline
      tags: [suites]
      summary: Delete a baseline, but not its runs
      x-scope: admin
      responses:
        '204': {description: Deleted.}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/matrix:
    get:
      operationId: matrix
      tags: [results]
      summary: Several machines side by side at one revision
      description: Each machine is judged against the reference as `compare` would judge it.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - {name: machines, in: query, description: 'Names or patterns with `*`, joined by commas or repeated; absent means all. A machine that only a pattern matches is left out if it has no run at the revision.', schema: {type: string}}
        - {name: base_machine, in: query, description: The reference; absent means the first machine., schema: {type: string}}
        - $ref: '#/components/parameters/base_machine_id'
        - {name: revision, in: query, description: 'A revision or a baseline. Absent means the one that the most machines have among their last 100, and of several the newest.', schema: {type: string}}
        - {name: branch, in: query, description: The branch of the runs., schema: {type: string}}
        - $ref: '#/components/parameters/testPattern'
        - {name: metric, in: query, description: 'A name, or a pattern with `*`.', schema: {type: string}}
        - {name: threshold, in: query, description: As for `compare`., schema: {type: number, minimum: 0}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - {name: format, in: query, description: 'A page of `markdown` has 100 rows unless `limit` is given.', schema: {type: string, enum: [json, csv, markdown], default: json}}
      responses:
        '200':
          description: A row for each series, by test and then metric.
          content:
            text/csv: {schema: {type: string}}
            text/markdown: {schema: {type: string}}
            application/json:
              schema: {$ref: '#/components/schemas/Matrix'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/compare:
    get:
      operationId: compare
      tags: [results]
      summary: Which series differ between two revisions, branches or machines
      description: |
        The samples of a side's runs pool. Up to 100 main-line revisions before the base show the
        noise between runs, and false discoveries are controlled over all the series compared.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/head'
        - $ref: '#/components/parameters/headBranch'
        - $ref: '#/components/parameters/base'
        - $ref: '#/components/parameters/base_branch'
        - $ref: '#/components/parameters/base_machine'
        - $ref: '#/components/parameters/base_machine_id'
        - $ref: '#/components/parameters/testPattern'
        - {name: metric, in: query, description: 'A name, or a pattern with `*`.', schema: {type: string}}
        - {name: threshold, in: query, description: 'The smallest change that counts, instead of each metric''s; 0.05 is 5%. A metric that has none gets it only if `metric` names it.', schema: {type: number, minimum: 0}}
        - {name: limit, in: query, description: Only so many items; the summary still counts all., schema: {type: integer, minimum: 1}}
        - {name: format, in: query, description: '`markdown` is a short comment for a pull request.', schema: {type: string, enum: [json, csv, markdown], default: json}}
      responses:
        '200':
          description: Every series; regressed, improved, unsure, added, removed and unchanged, each with the largest change first.
          content:
            text/csv: {schema: {type: string}}
            text/markdown: {schema: {type: string}}
            application/json:
              schema: {$ref: '#/components/schemas/Comparison'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/profile/diff:
    get:
      operationId: profileDiff
      tags: [results]
      summary: Which functions of a test grew between two revisions, branches or machines
      description: Weights are absolute and per recording. Functions are matched by name.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/head'
        - $ref: '#/components/parameters/headBranch'
        - $ref: '#/components/parameters/base'
        - $ref: '#/components/parameters/base_branch'
        - $ref: '#/components/parameters/base_machine'
        - $ref: '#/components/parameters/base_machine_id'
        - $ref: '#/components/parameters/test'
        - $ref: '#/components/parameters/event'
        - $ref: '#/components/parameters/search'
        - {name: limit, in: query, description: Only so many functions., schema: {type: integer, minimum: 1}}
        - {name: format, in: query, description: '`tree` is for a differential flame graph.', schema: {type: string, enum: [json, csv, tree], default: json}}
      responses:
        '200':
          description: The functions by self weight, largest growth first.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema: {$ref: '#/components/schemas/ProfileDiff'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/profile/lines:
    get:
      operationId: profileLines
      tags: [results]
      summary: A function's source lines, at one revision or between two
      description: >-
        With `revision` or `run`, the runs are added up as in `profile`. Otherwise two sides are
        compared as in `profile/diff`, and lines are matched by their place in the function.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/test'
        - $ref: '#/components/parameters/event'
        - $ref: '#/components/parameters/head'
        - $ref: '#/components/parameters/headBranch'
        - $ref: '#/components/parameters/base'
        - $ref: '#/components/parameters/base_branch'
        - $ref: '#/components/parameters/base_machine'
        - $ref: '#/components/parameters/base_machine_id'
        - {name: function, in: query, required: true, schema: {type: string}}
        - {name: revision, in: query, schema: {type: string}}
        - {name: run, in: query, description: 'One run, instead of a machine and revision.', schema: {type: integer}}
        - {name: limit, in: query, description: Only so many lines., schema: {type: integer, minimum: 1}}
        - {name: format, in: query, schema: {type: string, enum: [json, csv], default: json}}
      responses:
        '200':
          description: The heaviest line first, or the largest growth.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [function, event, unit, has_instructions, lines]
                properties:
                  has_instructions: {type: boolean, description: Whether any of the profiles has weights by instruction.}
                  base: {$ref: '#/components/schemas/Side'}
                  head: {$ref: '#/components/schemas/Side'}
                  base_distance: {type: [integer, 'null']}
                  function: {type: string}
                  event: {type: string}
                  unit: {type: string}
                  lines:
                    type: array
                    items:
                      type: object
                      required: [file, line, url]
                      properties:
                        file: {type: string}
                        line: {type: integer, description: 'In the head, or in the base if only that has it.'}
                        url: {type: [string, 'null'], description: From the suite's `source_url`.}
                        self: {type: number, description: At one revision.}
                        base: {type: number}
                        head: {type: number}
                        delta: {type: number}
                        base_line: {type: [integer, 'null'], description: Null if the line has no weight there.}
                        head_line: {type: [integer, 'null']}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/profile/instructions:
    get:
      operationId: profileInstructions
      tags: [results]
      summary: A function's instructions, each with its weight
      description: They include the code that was inlined into the function. An inlined function's instructions are listed within the functions that hold them.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/test'
        - {name: function, in: query, required: true, schema: {type: string}}
        - {name: revision, in: query, schema: {type: string}}
        - {name: branch, in: query, description: 'Absent means the main line, or else the branch that has the revision.', schema: {type: string}}
        - {name: run, in: query, description: 'One run, instead of a machine and revision.', schema: {type: integer}}
        - $ref: '#/components/parameters/event'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The instructions, by module and then by address.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [event, unit, instructions]
                properties:
                  event: {type: string}
                  unit: {type: string}
                  instructions:
                    type: array
                    items:
                      type: object
                      required: [address, text, self, file, line, holder, module]
                      properties:
                        address: {type: string, description: 'In hexadecimal, as objdump counts: `0x1139`.'}
                        text: {type: [string, 'null'], description: Null if the server lacks the program.}
                        self: {type: number}
                        file: {type: [string, 'null']}
                        line: {type: [integer, 'null']}
                        holder: {type: string, description: The function that holds the code.}
                        module: {type: string}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/profile/series:
    get:
      operationId: profileSeries
      tags: [results]
      summary: One function's weight in a test's profiles, revision by revision
      description: A profile that lacks the function counts as 0.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/test'
        - {name: function, in: query, required: true, schema: {type: string}}
        - $ref: '#/components/parameters/event'
        - $ref: '#/components/parameters/branch'
        - $ref: '#/components/parameters/from'
        - $ref: '#/components/parameters/to'
        - $ref: '#/components/parameters/last'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: The points, oldest first. From `n` to `stddev` they describe the self weights of the revision's runs.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [machine, test, function, event, unit, points]
                properties:
                  machine: {type: string}
                  test: {type: string}
                  function: {type: string}
                  event: {type: string}
                  unit: {type: string}
                  points:
                    type: array
                    items:
                      type: object
                      required: [revision, n, min, max, mean, median, stddev, self, total, profile_total, time, runs]
                      properties:
                        revision: {type: string}
                        tag: {$ref: '#/components/schemas/RevisionTag'}
                        fields: {$ref: '#/components/schemas/RevisionFields'}
                        subject: {type: string, description: 'Of the commit, if the suite has it.'}
                        author: {type: string}
                        n: {type: integer, description: 'Of recordings. In `min`, `max`, `median` and `stddev`, those of one run count as their mean.'}
                        min: {type: number}
                        max: {type: number}
                        mean: {type: number}
                        median: {type: number}
                        stddev: {$ref: '#/components/schemas/Deviation'}
                        self: {type: number, description: 'Per recording; the same as `mean`.'}
                        total: {type: number, description: 'Per recording, with all that the function calls.'}
                        profile_total: {type: number, description: 'Per recording, of all functions.'}
                        time: {type: string, format: date-time}
                        runs: {type: array, items: {type: integer}}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/profiles:
    get:
      operationId: listProfiles
      tags: [results]
      summary: List the profiles of a machine at a revision
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - {name: revision, in: query, required: true, schema: {type: string}}
        - {name: branch, in: query, description: 'Absent means the main line, or else the branch that has the revision.', schema: {type: string}}
        - $ref: '#/components/parameters/search'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/format'
      responses:
        '200':
          description: Each pair of test and event once, in order of upload; the list is whole.
          content:
            text/csv: {schema: {type: string}}
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {$ref: '#/components/schemas/Cursor'}
                  items: {$ref: '#/components/schemas/Contents'}
        default: {$ref: '#/components/responses/Problem'}

  /api/v1/suites/{suite}/profile:
    get:
      operationId: profile
      tags: [results]
      summary: The profile of a test at a revision
      description: The profiles of several runs at one revision are added up.
      x-scope: read
      parameters:
        - $ref: '#/components/parameters/suite'
        - $ref: '#/components/parameters/machine'
        - $ref: '#/components/parameters/machine_id'
        - $ref: '#/components/parameters/test'
        - {name: revision, in: query, schema: {type: string}}
        - {name: branch, in: query, description: 'Absent means the main line, or else the branch that has the revision.', schema: {type: string}}
        - {name: run, in: query, description: 'One run, instead of a machine and revision.', schema: {type: integer}}
        - $ref: '#/components/parameters/event'
        - $ref: '#/components/parameters/search'
        - {name: inlined, in: query, description: 'With false, inlined code counts for the function that holds it.', schema: {type: boolean, default: true}}
        - {name: limit, in: query, description: Only so many of the heaviest functions., schema: {type: integer, minimum: 1}}
        - {name: format, in: query, schema: {type: string, enum: [json, csv, tree, folded, speedscope, pprof], default: json}}
      responses:
        '200':
          description: The functions by self weight, or the whole profile in the format asked for.
          content:
            text/csv: {schema: {type: string}}
            text/plain: {schema: {type: string}}
            application/octet-stream: {}
            application/json:
              schema:
                anyOf:
                  - $ref: '#/components/schemas/Profile'
                  - $ref: '#/components/schemas/ProfileTree'
                  - {type: object, required: [$schema, profiles], description: A speedscope file.}
        default: {$ref: '#/components/responses/Problem'}

  /db_default/v4/{suite}/submitRun: {$ref: '#/components/pathItems/LntSubmit'}
  /v4/{suite}/submitRun: {$ref: '#/components/pathItems/LntSubmit'}
  /db_default/submitRun: {$ref: '#/components/pathItems/LntSubmitByTag'}
  /submitRun: {$ref: '#/components/pathItems/LntSubmitByTag'}

  /api/db_default/v4/{suite}/runs:
    parameters: [{$ref: '#/components/parameters/suite'}]
    post:
      operationId: lntPostRun
      tags: [lnt]
      summary: Store a report; always needs a token
      x-scope: write
      parameters:
        - {name: merge, in: query, schema: {$ref: '#/components/schemas/LntMerge'}}
        - {name: select_machine, in: query, schema: {$ref: '#/components/schemas/LntSelectMachine'}}
        - {name: ignore_regressions, in: query, schema: {type: string}}
      requestBody: {required: true, content: {application/json: {}, application/xml: {}}}
      responses:
        '301': {$ref: '#/components/responses/LntReceipt'}
        default: {$ref: '#/components/responses/LntSubmissionRefusal'}

  /api/db_default/v4/{suite}/runs/{id}:
    parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/id'}]
    get:
      operationId: lntGetRun
      tags: [lnt]
      summary: A run with all its samples; itself a valid report
      x-scope: read
      responses:
        '200':
          description: The run.
          content:
            application/json:
              schema:
                type: object
                required: [generated_by, machine, run, tests]
                properties:
                  generated_by: {type: string}
                  machine: {$ref: '#/components/schemas/LntMachine'}
                  run: {$ref: '#/components/schemas/LntRun'}
                  tests: {type: array, items: {$ref: '#/components/schemas/LntSample'}}
        default: {$ref: '#/components/responses/LntRefusal'}
    delete:
      operationId: lntDeleteRun
      tags: [lnt]
      summary: Delete a run
      x-scope: admin
      responses:
        '200': {$ref: '#/components/responses/LntDone'}
        default: {$ref: '#/components/responses/LntRefusal'}

  /api/db_default/v4/{suite}/machines:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get:
      operationId: lntListMachines
      tags: [lnt]
      summary: List the machines
      x-scope: read
      responses:
        '200':
          description: By id.
          content:
            application/json:
              schema:
                type: object
                required: [generated_by, machines]
                properties:
                  generated_by: {type: string}
                  machines: {type: array, items: {$ref: '#/components/schemas/LntMachine'}}
        default: {$ref: '#/components/responses/LntRefusal'}

  /api/db_default/v4/{suite}/machines/{spec}:
    parameters:
      - $ref: '#/components/parameters/suite'
      - {name: spec, in: path, required: true, description: 'An id, or a name that one machine has.', schema: {type: string}}
    get:
      operationId: lntGetMachine
      tags: [lnt]
      summary: A machine and the runs of its main line
      x-scope: read
      responses:
        '200':
          description: The machine.
          content:
            application/json:
              schema:
                type: object
                required: [generated_by, machine, runs]
                properties:
                  generated_by: {type: string}
                  machine: {$ref: '#/components/schemas/LntMachine'}
                  runs: {type: array, items: {$ref: '#/components/schemas/LntRun'}}
        default: {$ref: '#/components/responses/LntRefusal'}
    put:
      operationId: lntPutMachine
      tags: [lnt]
      summary: Replace a machine's keys
      x-scope: admin
      requestBody:
        required: true
        content:
          application/json: {schema: {type: object, required: [machine], properties: {machine: {type: object}}}}
      responses:
        '200': {$ref: '#/components/responses/LntDone'}
        default: {$ref: '#/components/responses/LntRefusal'}
    post:
      operationId: lntPostMachine
      tags: [lnt]
      summary: Rename a machine, or merge it into another
      x-scope: admin
      description: The parameters may also come as a form.
      parameters:
        - {name: action, in: query, schema: {type: string, enum: [rename, merge]}}
        - {name: name, in: query, description: The new name., schema: {type: string}}
        - {name: into, in: query, description: An id or a name., schema: {type: string}}
      responses:
        '200': {$ref: '#/components/responses/LntDone'}
        default: {$ref: '#/components/responses/LntRefusal'}
    delete:
      operationId: lntDeleteMachine
      tags: [lnt]
      summary: Delete a machine and its runs
      x-scope: admin
      responses:
        '200': {$ref: '#/components/responses/LntText'}
        default: {$ref: '#/components/responses/LntRefusal'}

  /api/db_default/v4/{suite}/samples:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get:
      operationId: lntListSamples
      tags: [lnt]
      summary: The samples of some runs, with their orders
      x-scope: read
      parameters:
        - {name: runid, in: query, required: true, schema: {type: array, items: {type: integer}}}
      responses:
        '200': {$ref: '#/components/responses/LntSamples'}
        default: {$ref: '#/components/responses/LntRefusal'}

  /api/db_default/v4/{suite}/samples/{id}:
    parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/id'}]
    get:
      operationId: lntGetSample
      tags: [lnt]
      summary: One sample
      x-scope: read
      responses:
        '200': {$ref: '#/components/responses/LntSamples'}
        default: {$ref: '#/components/responses/LntRefusal'}

  /api/db_default/v4/{suite}/orders/{id}:
    parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/id'}]
    get:
      operationId: lntGetOrder
      tags: [lnt]
      summary: One revision, by its order fields
      x-scope: read
      responses:
        '200':
          description: A list of one.
          content:
            application/json:
              schema:
                type: object
                required: [generated_by, orders]
                properties:
                  generated_by: {type: string}
                  orders: {type: array, items: {type: object, required: [id], properties: {id: {type: integer}}, additionalProperties: {type: string}}}
        default: {$ref: '#/components/responses/LntRefusal'}

  /api/db_default/v4/{suite}/tests:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get:
      operationId: lntListTests
      tags: [lnt]
      summary: List the tests
      x-scope: read
      responses:
        '200':
          description: All of them.
          content:
            application/json:
              schema:
                type: object
                required: [generated_by, tests]
                properties:
                  generated_by: {type: string}
                  tests: {type: array, items: {type: object, required: [id, name], properties: {id: {type: integer}, name: {type: string}}}}
        default: {$ref: '#/components/responses/LntRefusal'}

  /api/db_default/v4/{suite}/fields:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get:
      operationId: lntListFields
      tags: [lnt]
      summary: List the metrics with their indexes
      x-scope: read
      responses:
        '200':
          description: By index.
          content:
            application/json:
              schema:
                type: object
                required: [generated_by, fields]
                properties:
                  generated_by: {type: string}
                  fields:
                    type: array
                    items:
                      type: object
                      required: [column_id, column_name, column_type]
                      properties:
                        column_id: {type: integer}
                        column_name: {type: string}
                        column_type: {type: string, enum: [FLOAT, INTEGER, VARCHAR]}
        default: {$ref: '#/components/responses/LntRefusal'}

  /api/db_default/v4/{suite}/schema:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get:
      operationId: lntGetSchema
      tags: [lnt]
      summary: The suite's schema
      x-scope: read
      responses:
        '200':
          description: Its lists are sorted by name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LntSchema'
        default: {$ref: '#/components/responses/LntRefusal'}
    post:
      operationId: lntPostSchema
      tags: [lnt]
      summary: Create a suite from a schema, or add to it
      x-scope: admin
      requestBody: {required: true, content: {application/x-yaml: {}, text/yaml: {}, text/x-yaml: {}}}
      responses:
        '201':
          description: The schema as it is now.
          content:
            application/json:
              schema:
                type: object
                required: [generated_by, testsuite, schema]
                properties:
                  generated_by: {type: string}
                  testsuite: {type: string}
                  schema: {$ref: '#/components/schemas/LntSchema'}
        default: {$ref: '#/components/responses/LntRefusal'}

  /api/db_default/v4/{suite}/graph/{machine}/{test}/{index}:
    parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/lntMachine'}, {$ref: '#/components/parameters/lntTest'}, {$ref: '#/components/parameters/lntIndex'}]
    get:
      operationId: lntGetGraph
      tags: [lnt]
      summary: A series, without its failed samples
      x-scope: read
      parameters:
        - {name: limit, in: query, description: Only the last so many samples., schema: {type: integer}}
      responses:
        '200':
          description: Order, value and origin of each sample, oldest first.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: array
                  prefixItems:
                    - {type: string}
                    - {type: [number, string]}
                    - {type: object, required: [label, date, runID], additionalProperties: {type: string}}
        default: {$ref: '#/components/responses/LntRefusal'}

  /api/db_default/v4/{suite}/regression/{machine}/{test}/{index}:
    parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/lntMachine'}, {$ref: '#/components/parameters/lntTest'}, {$ref: '#/components/parameters/lntIndex'}]
    get:
      operationId: lntGetRegressions
      tags: [lnt]
      summary: The regressions and improvements of a series
      x-scope: read
      responses:
        '200':
          description: In the order of history.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [id, title, state, end_point]
                  properties:
                    id: {type: integer}
                    title: {type: string}
                    state: {type: integer, enum: [0, 10, 20, 21, 22, 23]}
                    end_point: {type: array, description: The order and the new value., prefixItems: [{type: string}, {type: number}]}
        default: {$ref: '#/components/responses/LntRefusal'}

  /ping:
    get:
      operationId: lntPing
      tags: [lnt]
      summary: Answers "pong"
      x-scope: none
      responses:
        '200': {$ref: '#/components/responses/LntText'}
        default: {$ref: '#/components/responses/LntRefusal'}

  /__health:
    get:
      operationId: lntHealth
      tags: [lnt]
      summary: Answers "Ok"
      x-scope: none
      responses:
        '200': {$ref: '#/components/responses/LntText'}
        default: {$ref: '#/components/responses/LntRefusal'}

  /db_default/summary_report:
    get:
      operationId: lntSummaryReport
      tags: [lnt]
      summary: The report on the only suite, or else the overview
      x-scope: read
      responses:
        '200': {$ref: '#/components/responses/LntPage'}
        default: {$ref: '#/components/responses/LntRefusal'}

  /db_default:
    get:
      operationId: lntHome
      tags: [lnt]
      summary: The dashboard
      x-scope: none
      responses:
        '200': {$ref: '#/components/responses/LntPage'}
        default: {$ref: '#/components/responses/LntRefusal'}

  /db_default/v4/{suite}: {$ref: '#/components/pathItems/LntSuitePage'}
  /db_default/v4/{suite}/graph: {$ref: '#/components/pathItems/LntGraphPage'}
  /db_default/v4/{suite}/matrix: {$ref: '#/components/pathItems/LntGraphPage'}
  /db_default/v4/{suite}/search: {$ref: '#/components/pathItems/LntSearch'}
  /db_default/v4/{suite}/regressions: {$ref: '#/components/pathItems/LntRegressionsPage'}
  /db_default/v4/{suite}/regressions/{id}: {$ref: '#/components/pathItems/LntRegressionPage'}
  /db_default/v4/{suite}/machine/{id}: {$ref: '#/components/pathItems/LntMachinePage'}
  /db_default/v4/{suite}/machine/{id}/latest: {$ref: '#/components/pathItems/LntLatestRun'}
  /db_default/v4/{suite}/machine/{id}/compare: {$ref: '#/components/pathItems/LntLatestRun'}
  /db_default/v4/{suite}/order/{id}: {$ref: '#/components/pathItems/LntOrderPage'}
  /db_default/v4/{suite}/daily_report/{year}/{month}/{day}: {$ref: '#/components/pathItems/LntDayPage'}
  /db_default/v4/{suite}/graph_for_sample/{id}/{metric}: {$ref: '#/components/pathItems/LntSampleGraph'}
  /db_default/v4/{suite}/profile/ajax/getFunctions: {$ref: '#/components/pathItems/LntProfileFunctions'}
  /db_default/v4/{suite}/profile/ajax/getCodeForFunction: {$ref: '#/components/pathItems/LntProfileCode'}
  /db_default/v4/{suite}/profile/ajax/getTopLevelCounters: {$ref: '#/components/pathItems/LntProfileCounters'}
  /db_default/v4/{suite}/profile/{test}/{id}: {$ref: '#/components/pathItems/LntProfilePage'}
  /db_default/v4/{suite}/profile/{test}/{id}/{other}: {$ref: '#/components/pathItems/LntProfilesPage'}
  /db_default/v4/{suite}/{id}: {$ref: '#/components/pathItems/LntNamedPage'}
  /db_default/v4/{suite}/{id}/report: {$ref: '#/components/pathItems/LntNamedPage'}
  /db_default/v4/{suite}/{id}/text_report: {$ref: '#/components/pathItems/LntTextReport'}
  /db_default/v4/{suite}/{id}/graph: {$ref: '#/components/pathItems/LntRunGraph'}

  /v4/{suite}: {$ref: '#/components/pathItems/LntSuitePage'}
  /v4/{suite}/graph: {$ref: '#/components/pathItems/LntGraphPage'}
  /v4/{suite}/matrix: {$ref: '#/components/pathItems/LntGraphPage'}
  /v4/{suite}/search: {$ref: '#/components/pathItems/LntSearch'}
  /v4/{suite}/regressions: {$ref: '#/components/pathItems/LntRegressionsPage'}
  /v4/{suite}/regressions/{id}: {$ref: '#/components/pathItems/LntRegressionPage'}
  /v4/{suite}/machine/{id}: {$ref: '#/components/pathItems/LntMachinePage'}
  /v4/{suite}/machine/{id}/latest: {$ref: '#/components/pathItems/LntLatestRun'}
  /v4/{suite}/machine/{id}/compare: {$ref: '#/components/pathItems/LntLatestRun'}
  /v4/{suite}/order/{id}: {$ref: '#/components/pathItems/LntOrderPage'}
  /v4/{suite}/daily_report/{year}/{month}/{day}: {$ref: '#/components/pathItems/LntDayPage'}
  /v4/{suite}/graph_for_sample/{id}/{metric}: {$ref: '#/components/pathItems/LntSampleGraph'}
  /v4/{suite}/profile/ajax/getFunctions: {$ref: '#/components/pathItems/LntProfileFunctions'}
  /v4/{suite}/profile/ajax/getCodeForFunction: {$ref: '#/components/pathItems/LntProfileCode'}
  /v4/{suite}/profile/ajax/getTopLevelCounters: {$ref: '#/components/pathItems/LntProfileCounters'}
  /v4/{suite}/profile/{test}/{id}: {$ref: '#/components/pathItems/LntProfilePage'}
  /v4/{suite}/profile/{test}/{id}/{other}: {$ref: '#/components/pathItems/LntProfilesPage'}
  /v4/{suite}/{id}: {$ref: '#/components/pathItems/LntNamedPage'}
  /v4/{suite}/{id}/report: {$ref: '#/components/pathItems/LntNamedPage'}
  /v4/{suite}/{id}/text_report: {$ref: '#/components/pathItems/LntTextReport'}
  /v4/{suite}/{id}/graph: {$ref: '#/components/pathItems/LntRunGraph'}

  # LNT v5, one line for an operation. Its query parameters are the properties of one object:
  #   parameters: [{name: query, in: query, schema: {properties: {machine: {}, limit: {}}}}]
  # Submitting.
  /api/auth:
    get: {tags: [lnt5], summary: The token as a v5 key, x-scope: none, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/projects:
    post: {tags: [lnt5], summary: Create a project, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    get: {tags: [lnt5], summary: List projects, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    patch: {tags: [lnt5], summary: Order the projects, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/projects/{project}/suites:
    parameters: [{name: project, in: path, required: true, schema: {type: string}}]
    post: {tags: [lnt5], summary: Create a suite in a project from a schema, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    get: {tags: [lnt5], summary: List a project's suites, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    patch: {tags: [lnt5], summary: Order a project's suites, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites:
    post: {tags: [lnt5], summary: Create a suite from a schema, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    get: {tags: [lnt5], summary: List the suites that are in no project, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get: {tags: [lnt5], summary: The suite's schema, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    patch: {tags: [lnt5], summary: Rename or move a suite, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    delete: {tags: [lnt5], summary: Delete a suite, x-scope: admin, parameters: [{name: query, in: query, schema: {properties: {confirm: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/runs:
    parameters: [{$ref: '#/components/parameters/suite'}]
    post: {tags: [lnt5], summary: Submit a run, x-scope: write, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    get: {tags: [lnt5], summary: List runs, x-scope: read, parameters: [{name: query, in: query, schema: {properties: {machine: {}, commit: {}, submitted_after: {}, submitted_before: {}, measured_after: {}, measured_before: {}, search: {}, has_profiles: {}, sort: {}, limit: {}, cursor: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}

  # Reading and managing.

  # Profiles.
  /api:
    get: {tags: [lnt5], summary: Links to the projects and the documentation, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/openapi.json:
    get: {tags: [lnt5], summary: This document, x-scope: none, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/docs:
    get: {tags: [lnt5], summary: The routes as a page, x-scope: none, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /llms.txt:
    get: {tags: [lnt5], summary: The routes as text, x-scope: none, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/projects/{project}:
    parameters: [{name: project, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: A project, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    patch: {tags: [lnt5], summary: Rename a project, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    delete: {tags: [lnt5], summary: Delete a project that has no suites, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/schema:
    parameters: [{$ref: '#/components/parameters/suite'}]
    patch: {tags: [lnt5], summary: Change the schema, x-scope: admin, parameters: [{name: query, in: query, schema: {properties: {confirm: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/series:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get: {tags: [lnt5], summary: Stream a machine's samples as lines of JSON, x-scope: read, parameters: [{name: query, in: query, schema: {properties: {machine: {}, metric: {}, test: {}, commit: {}, branch: {}, has_branch: {}, has_ordinal: {}, after_commit: {}, before_commit: {}, submitted_after: {}, submitted_before: {}, measured_after: {}, measured_before: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/trends:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get: {tags: [lnt5], summary: A geometric mean for each machine and commit, x-scope: read, parameters: [{name: query, in: query, schema: {properties: {machine: {}, metric: {}, sample_agg: {}, last_n: {}, branch: {}, has_branch: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/machines:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get: {tags: [lnt5], summary: List machines, x-scope: read, parameters: [{name: query, in: query, schema: {properties: {search: {}, tracked: {}, sort: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    post: {tags: [lnt5], summary: Create a machine, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/machines/{name}:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: name, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: A machine, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    patch: {tags: [lnt5], summary: Change a machine, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    delete: {tags: [lnt5], summary: Delete a machine with its runs, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/commits:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get: {tags: [lnt5], summary: List commits, x-scope: read, parameters: [{name: query, in: query, schema: {properties: {search: {}, machine: {}, has_profiles: {}, commit: {}, branch: {}, has_branch: {}, has_ordinal: {}, after_commit: {}, before_commit: {}, sort: {}, limit: {}, cursor: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    post: {tags: [lnt5], summary: Create a commit, x-scope: write, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/commits/resolve:
    parameters: [{$ref: '#/components/parameters/suite'}]
    post: {tags: [lnt5], summary: Look up many commits, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/commits/{value}:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: value, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: A commit with its neighbours, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    patch: {tags: [lnt5], summary: Change a commit, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    delete: {tags: [lnt5], summary: Delete a commit with its runs, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/branches:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get: {tags: [lnt5], summary: List the branches of commits with an ordinal, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/tests:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get: {tags: [lnt5], summary: List tests, x-scope: read, parameters: [{name: query, in: query, schema: {properties: {search: {}, machine: {}, metric: {}, limit: {}, cursor: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/runs/{uuid}:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: uuid, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: A run, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    delete: {tags: [lnt5], summary: Delete a run, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/runs/{uuid}/samples:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: uuid, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: List a run's samples, x-scope: read, parameters: [{name: query, in: query, schema: {properties: {test: {}, limit: {}, cursor: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/regressions:
    parameters: [{$ref: '#/components/parameters/suite'}]
    get: {tags: [lnt5], summary: List the regressions that were detected, x-scope: read, parameters: [{name: query, in: query, schema: {properties: {search: {}, state: {}, machine: {}, test: {}, metric: {}, commit: {}, has_commit: {}, sort: {}, limit: {}, cursor: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    post: {tags: [lnt5], summary: Refused since regressions are detected, x-scope: write, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/regressions/indicators/query:
    parameters: [{$ref: '#/components/parameters/suite'}]
    post: {tags: [lnt5], summary: List the changes of many regressions, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/regressions/{uuid}:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: uuid, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: A regression, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    patch: {tags: [lnt5], summary: Triage a regression, x-scope: write, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    delete: {tags: [lnt5], summary: Refused since regressions are detected, x-scope: write, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/regressions/{uuid}/indicators:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: uuid, in: path, required: true, schema: {type: string}}]
    post: {tags: [lnt5], summary: Refused since regressions are detected, x-scope: write, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    delete: {tags: [lnt5], summary: Refused since regressions are detected, x-scope: write, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/admin/api-keys:
    get: {tags: [lnt5], summary: Refused in favour of /api/v1/tokens, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    post: {tags: [lnt5], summary: Refused in favour of /api/v1/tokens, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/admin/api-keys/{prefix}:
    parameters: [{name: prefix, in: path, required: true, schema: {type: string}}]
    patch: {tags: [lnt5], summary: Refused in favour of /api/v1/tokens, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
    delete: {tags: [lnt5], summary: Refused in favour of /api/v1/tokens, x-scope: admin, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/runs/{uuid}/profiles:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: uuid, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: A run's profiles, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/profiles/{uuid}:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: uuid, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: A profile's totals, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/profiles/{uuid}/functions:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: uuid, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: A profile's functions, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/profiles/{uuid}/disassembly:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: uuid, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: A function's instructions, x-scope: read, parameters: [{name: query, in: query, schema: {properties: {function: {}}}}], responses: {default: {$ref: '#/components/responses/Lnt5'}}}
  /api/suites/{suite}/profiles/{uuid}/document:
    parameters: [{$ref: '#/components/parameters/suite'}, {name: uuid, in: path, required: true, schema: {type: string}}]
    get: {tags: [lnt5], summary: A whole profile, x-scope: read, responses: {default: {$ref: '#/components/responses/Lnt5'}}}

components:
  pathItems:
    LntSuitePage:
      parameters: [{$ref: '#/components/parameters/suite'}]
      get:
        tags: [lnt]
        summary: The suite's overview
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200': {$ref: '#/components/responses/LntPage'}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntDayPage:
      parameters: [{$ref: '#/components/parameters/suite'}, {name: year, in: path, required: true, schema: {type: integer}}, {name: month, in: path, required: true, schema: {type: integer}}, {name: day, in: path, required: true, schema: {type: integer}}]
      get:
        tags: [lnt]
        summary: The suite's report for that day
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200': {$ref: '#/components/responses/LntPage'}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntOrderPage:
      parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/id'}]
      get:
        tags: [lnt]
        summary: The suite's overview
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200': {$ref: '#/components/responses/LntPage'}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntNamedPage:
      parameters: [{$ref: '#/components/parameters/suite'}, {name: id, in: path, required: true, schema: {type: [integer, string]}}]
      get:
        tags: [lnt]
        summary: "A run, or an overview such as recent_activity"
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200':
            description: The dashboard, or with `json=1` LNT's JSON.
            content:
              text/html: {schema: {type: string}}
              application/json:
                schema:
                  type: object
                  description: By test, the best value of each metric.
                  additionalProperties: {type: object, required: [test_name, test_id, order, machine]}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntTextReport:
      parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/id'}]
      get:
        tags: [lnt]
        summary: A run, compared with the revision before or with `compare_to`
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200': {$ref: '#/components/responses/LntText'}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntRunGraph:
      parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/id'}]
      get:
        tags: [lnt]
        summary: The graph of each `test.TEST_ID=INDEX` on the run's machine
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '302': {description: To the page.}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntSampleGraph:
      parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/id'}, {name: metric, in: path, required: true, schema: {type: string}}]
      get:
        tags: [lnt]
        summary: The graph that a sample is in
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '302': {description: To the page.}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntGraphPage:
      parameters: [{$ref: '#/components/parameters/suite'}]
      get:
        tags: [lnt]
        summary: The history of each `plot.N=MACHINE_ID.TEST_ID.INDEX`
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200':
            description: The dashboard, or with `json=1` LNT's JSON.
            content:
              text/html: {schema: {type: string}}
              application/json:
                schema:
                  type: object
                  required: [data, legend, baselines, revision_range, current_options, test_suite_name]
                  properties:
                    data: {type: array, description: Plotly traces., items: {type: object, required: [name, x, y, meta]}}
                    legend: {type: array, items: {type: object, required: [name, test, unit, color, url]}}
                    baselines: {type: array, items: {type: object, required: [name, yaxis]}}
                    revision_range: {type: [object, 'null']}
                    current_options: {type: object}
                    test_suite_name: {type: string}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntMachinePage:
      parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/id'}]
      get:
        tags: [lnt]
        summary: A machine
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200':
            description: The dashboard, or with `json=1` LNT's JSON.
            content:
              text/html: {schema: {type: string}}
              application/json:
                schema:
                  type: object
                  required: [id, name, runs]
                  properties:
                    id: {type: integer}
                    name: {type: string}
                    runs: {type: array, items: {type: array, description: 'Id, order, start and end.', prefixItems: [{type: integer}], items: {type: string}}}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntLatestRun:
      parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/id'}]
      get:
        tags: [lnt]
        summary: "A machine's latest run; for compare, against that of `compare_to_id`"
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '302': {description: To the page.}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntRegressionsPage:
      parameters: [{$ref: '#/components/parameters/suite'}]
      get:
        tags: [lnt]
        summary: The regressions
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200': {$ref: '#/components/responses/LntPage'}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntRegressionPage:
      parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/id'}]
      get:
        tags: [lnt]
        summary: A regression
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200':
            description: The dashboard, or with `json=1` LNT's JSON.
            content:
              text/html: {schema: {type: string}}
              application/json:
                schema:
                  type: object
                  required: [Regression, Changes]
                  properties:
                    Regression: {type: object, required: [id, title, bug, state]}
                    Changes: {type: array, items: {type: array, description: 'The change, its figures and its run.', items: {type: object}}}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntSearch:
      parameters: [{$ref: '#/components/parameters/suite'}]
      get:
        tags: [lnt]
        summary: Find runs by machine and order
        x-scope: read
        parameters:
          - {name: q, in: query, required: true, description: 'Parts of a name, and of an order.', schema: {type: string}}
          - {name: m, in: query, description: 'The id of the machine, if `q` names none.', schema: {type: integer}}
          - {name: l, in: query, description: 'How many; 8 if absent.', schema: {type: integer}}
        responses:
          '200':
            description: Label and id, newest first.
            content:
              application/json:
                schema:
                  {type: array, items: {type: array, prefixItems: [{type: string}, {type: integer}]}}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntProfilePage:
      parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/lntTest'}, {$ref: '#/components/parameters/id'}]
      get:
        tags: [lnt]
        summary: A test's profile in a run
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200': {$ref: '#/components/responses/LntPage'}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntProfilesPage:
      parameters: [{$ref: '#/components/parameters/suite'}, {$ref: '#/components/parameters/lntTest'}, {$ref: '#/components/parameters/id'}, {name: other, in: path, required: true, schema: {type: integer}}]
      get:
        tags: [lnt]
        summary: "A test's profile in a run, against another run"
        x-scope: read
        parameters: [{$ref: '#/components/parameters/lntOptions'}]
        responses:
          '200': {$ref: '#/components/responses/LntPage'}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntProfileFunctions:
      parameters: [{$ref: '#/components/parameters/suite'}]
      get:
        tags: [lnt]
        summary: A profile's functions
        x-scope: read
        parameters:
          - {name: runid, in: query, required: true, description: 'The id of a run.', schema: {type: integer}}
          - {name: testid, in: query, required: true, description: 'The id of a test.', schema: {type: integer}}
        responses:
          '200':
            description: Each name, with its percentage of each counter.
            content:
              application/json:
                schema:
                  {type: array, items: {type: array, prefixItems: [{type: string}, {type: object, required: [counters]}]}}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntProfileCode:
      parameters: [{$ref: '#/components/parameters/suite'}]
      get:
        tags: [lnt]
        summary: A function's instructions
        x-scope: read
        parameters:
          - {name: runid, in: query, required: true, description: 'The id of a run.', schema: {type: integer}}
          - {name: testid, in: query, required: true, description: 'The id of a test.', schema: {type: integer}}
          - {name: f, in: query, required: true, description: 'The name of a function.', schema: {type: string}}
        responses:
          '200':
            description: For each instruction, its percentages of the function's counters, its address and its text.
            content:
              application/json:
                schema:
                  {type: array, items: {type: array, prefixItems: [{type: object}, {type: integer}, {type: string}]}}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntProfileCounters:
      parameters: [{$ref: '#/components/parameters/suite'}]
      get:
        tags: [lnt]
        summary: The totals of a test's profiles
        x-scope: read
        parameters:
          - {name: runids, in: query, required: true, description: 'Ids of runs, joined by commas.', schema: {type: string}}
          - {name: testid, in: query, required: true, description: 'The id of a test.', schema: {type: integer}}
        responses:
          '200':
            description: By counter, one for each run.
            content:
              application/json:
                schema:
                  {type: object, additionalProperties: {type: array, items: {type: [number, 'null']}}}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntSubmit:
      parameters: [{$ref: '#/components/parameters/suite'}]
      post:
        tags: [lnt]
        summary: Store an LNT report
        x-scope: write
        parameters: [{$ref: '#/components/parameters/lntToken'}]
        requestBody: {$ref: '#/components/requestBodies/LntSubmission'}
        responses:
          '200': {$ref: '#/components/responses/LntReceipt'}
          default: {$ref: '#/components/responses/LntSubmissionRefusal'}
      get:
        tags: [lnt]
        summary: A form to send a report from a browser
        x-scope: none
        parameters: [{$ref: '#/components/parameters/lntToken'}]
        responses:
          '200': {$ref: '#/components/responses/LntPage'}
          default: {$ref: '#/components/responses/LntRefusal'}
    LntSubmitByTag:
      get:
        tags: [lnt]
        summary: A form to send a report from a browser
        x-scope: none
        parameters: [{$ref: '#/components/parameters/lntToken'}]
        responses:
          '200': {$ref: '#/components/responses/LntPage'}
          default: {$ref: '#/components/responses/LntRefusal'}
      post:
        tags: [lnt]
        summary: Store an LNT report in the suite that its version 1 tag names, or else in nts
        x-scope: write
        parameters: [{$ref: '#/components/parameters/lntToken'}]
        requestBody: {$ref: '#/components/requestBodies/LntSubmission'}
        responses:
          '200': {$ref: '#/components/responses/LntReceipt'}
          default: {$ref: '#/components/responses/LntSubmissionRefusal'}

  securitySchemes:
    bearer: {type: http, scheme: bearer}
    lntToken: {type: apiKey, in: header, name: AuthToken}

  parameters:
    suite: {name: suite, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: integer}}
    machine: {name: machine, in: query, description: A name; it means the newest machine that has it., schema: {type: string}}
    machine_id: {name: machine_id, in: query, description: 'Picks a machine exactly, instead of `machine`.', schema: {type: integer}}
    test: {name: test, in: query, required: true, schema: {type: string}}
    metric: {name: metric, in: query, required: true, schema: {type: string}}
    event: {name: event, in: query, description: 'Which profile; if absent the first, with heap profiles after the others.', schema: {type: string}}
    branch: {name: branch, in: query, description: The branch to read; absent means the main line., schema: {type: string}}
    from: {name: from, in: query, description: The first revision to include., schema: {type: string}}
    to: {name: to, in: query, description: The last revision to include., schema: {type: string}}
    last: {name: last, in: query, description: 'Only so many of the newest revisions. A series counts those at which it has a value; an aggregate counts all that each machine ran.', schema: {type: integer, minimum: 1}}
    head: {name: head, in: query, description: 'A revision on any branch, a baseline, or a branch for its newest revision. Absent means the newest of `branch`, or of the main line.', schema: {type: string}}
    headBranch: {name: branch, in: query, description: The branch of `head`., schema: {type: string}}
    base: {name: base, in: query, description: 'As `head`. Absent means the newest of `base_branch`; else the revision of `head` if `base_machine` has it; else the newest main-line revision before `head`.', schema: {type: string}}
    base_branch: {name: base_branch, in: query, description: The branch of `base`., schema: {type: string}}
    base_machine: {name: base_machine, in: query, description: 'The machine of `base`, if it is not `machine`.', schema: {type: string}}
    base_machine_id: {name: base_machine_id, in: query, description: 'Picks it exactly, instead of `base_machine`.', schema: {type: integer}}
    testPattern: {name: test, in: query, description: 'A name, or a pattern with `*`.', schema: {type: string}}
    namePattern: {name: name, in: query, description: 'A name, or a pattern with `*`.', schema: {type: string}}
    search: {name: search, in: query, description: 'Only names that hold this text, in any case.', schema: {type: string}}
    limit: {name: limit, in: query, description: Items on a page; 1000 unless the reply is said to be whole., schema: {type: integer, minimum: 1}}
    cursor: {name: cursor, in: query, description: The `next` of the page before., schema: {type: string}}
    format: {name: format, in: query, schema: {type: string, enum: [json, csv], default: json}}
    inputFormat: {name: format, in: query, description: 'One of /api/v1/formats, instead of detection.', schema: {type: string}}
    uploadTest: {name: test, in: query, description: 'What was measured. Without it, the names of the files say.', schema: {type: string}}
    filename: {name: filename, in: query, description: A name for a raw body., schema: {type: string}}
    lntToken: {name: token, in: query, description: For clients that cannot send a header., schema: {type: string}}
    lntOptions: {name: options, in: query, style: form, explode: true, description: "LNT's options, such as `json=1`; docs/lnt.md lists those that count.", schema: {type: object}}
    lntMachine: {name: machine, in: path, required: true, description: A machine's id., schema: {type: integer}}
    lntTest: {name: test, in: path, required: true, description: A test's id., schema: {type: integer}}
    lntIndex: {name: index, in: path, required: true, description: A metric's index., schema: {type: integer}}

  requestBodies:
    LntSubmission:
      required: true
      content:
        application/x-www-form-urlencoded: {schema: {$ref: '#/components/schemas/LntForm'}}
        multipart/form-data: {schema: {$ref: '#/components/schemas/LntForm'}}
    Files:
      required: true
      description: A file, a tar or zip of files, or several as multipart; plain or compressed.
      content:
        application/octet-stream: {}
        application/json:
          schema:
            anyOf:
              - $ref: '#/components/schemas/ReportUpload'
              - description: The JSON of another tool.
        multipart/form-data: {schema: {type: object}}
    SuiteSettings:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties:
              revision_order: {type: string, enum: [natural, time, ordinal]}
              default_branch: {type: [string, 'null']}
              commit_url: {type: [string, 'null']}
              source_url: {type: [string, 'null']}
              strict: {type: boolean}
              examine_all_runs: {type: boolean}

  responses:
    Lnt5:
      description: 'A reply in the shape of LNT v5; a refusal is `{"error": {"code", "message"}}`.'
      content: {application/json: {}, application/x-ndjson: {}, text/plain: {}, text/html: {}}
    Problem:
      description: |
        A refusal: 400 bad input, 401 no valid token, 403 not allowed, 404 no such thing, 409 at odds
        with what is stored, 413 past a limit, 415 unknown format, 503 retry after `Retry-After`.
      content:
        application/problem+json:
          schema:
            type: object
            required: [type, title, status, detail]
            properties:
              type: {type: string}
              title: {type: string}
              status: {type: integer}
              detail: {type: string}
              line: {type: integer, description: 'The line of the input, from 1.'}
              parameter: {type: string, description: The query parameter that is missing or wrong.}
              cause: {type: string, description: 'With `parameter`, the `detail` without its advice on the query string.'}
    Health:
      description: All is well.
      content:
        application/json:
          schema:
            type: object
            required: [status, version]
            properties:
              status: {type: string, enum: [ok]}
              version: {type: string}
    Suite:
      description: The suite.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Suite'}
    Regression:
      description: The regression.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Regression'}
    Machine:
      description: The machine.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Machine'}
    LntReceipt:
      description: The run is stored.
      content:
        application/json:
          schema:
            type: object
            required: [success, run_id, result_url, test_results]
            properties:
              success: {type: boolean}
              error: {type: 'null'}
              committed: {type: boolean}
              import_file: {type: string}
              run_id: {type: integer}
              result_url: {type: string}
              report_to_address: {type: 'null'}
              added_machines: {type: integer}
              added_runs: {type: integer}
              added_tests: {type: integer}
              added_suite: {type: boolean}
              added_metrics: {type: array, items: {type: string}}
              warnings: {type: array, items: {type: string}}
              load_time: {type: number}
              import_time: {type: number}
              report_time: {type: number}
              total_time: {type: number}
              test_results:
                type: array
                items:
                  type: object
                  properties:
                    pset: {type: array}
                    results:
                      description: '"TEST.METRIC", how its status changed, and how its value did.'
                      type: array
                      items:
                        type: array
                        prefixItems: [{type: string}]
                        items: {enum: [UNCHANGED_PASS, UNCHANGED_FAIL, REGRESSED, IMPROVED, null]}
    LntSubmissionRefusal:
      description: Nothing was stored.
      content:
        application/json:
          schema:
            type: object
            required: [success, error]
            properties: {success: {type: boolean}, error: {type: string}, message: {type: string}, import_file: {type: string}}
    LntRefusal:
      description: Both keys give the cause.
      content:
        application/json:
          schema:
            {type: object, required: [msg, message], properties: {msg: {type: string}, message: {type: string}}}
    LntSamples:
      description: Only the metrics that have a value.
      content:
        application/json:
          schema:
            type: object
            required: [generated_by, samples]
            properties:
              generated_by: {type: string}
              samples: {type: array, items: {$ref: '#/components/schemas/LntSample'}}
    LntPage: {description: A page., content: {text/html: {schema: {type: string}}}}
    LntDone: {description: Done., content: {application/json: {schema: {type: 'null'}}}}
    LntText: {description: A line of text., content: {text/plain: {schema: {type: string}}}}

  schemas:
    ZeroSteps:
      type: object
      description: The steps of a trend's tests that have no ratio, since one of their levels is zero or less.
      required: [from_zero, to_zero, below_zero, worse, other_change]
      properties:
        from_zero: {type: integer}
        to_zero: {type: integer}
        below_zero: {type: integer, description: Those that begin or end at a negative level. They are in neither other count.}
        worse: {type: boolean, description: More of them were for the worse than for the better.}
        other_change: {type: [number, 'null'], description: The change by the steps that have a ratio. Null if there are none.}
    ReportedTrend:
      type: object
      required: [machine, machine_id, metric, unit, direction, change, tests, points]
      properties:
        machine: {type: string}
        machine_id: {type: integer}
        metric: {type: string}
        unit: {type: [string, 'null']}
        direction: {type: string}
        change: {type: [number, 'null'], description: 0.05 is +5%. Null if there are `zero_steps`.}
        zero_steps: {$ref: '#/components/schemas/ZeroSteps'}
        tests: {type: integer}
        points:
          type: array
          items: {type: object, required: [revision, index, value], properties: {revision: {type: string}, index: {type: number}, value: {type: [number, 'null']}}}
    SuiteReport:
      type: object
      required: [suite, since, until, status, headline, unchecked, machines_measured, series_checked, series_too_new, main_metrics, main_trends, new_regressions, still_open, fixed_regressions, improvements, trends, failing_tests, quiet_machines]
      properties:
        suite: {type: string}
        since: {type: string, format: date-time}
        until: {type: string, format: date-time}
        status: {type: string, enum: [clear, unchecked, attention]}
        headline: {type: string}
        unchecked:
          type: array
          description: Why finding no regression proves nothing.
          items:
            type: object
            required: [reason, message, machines]
            properties:
              reason: {type: string, enum: [nothing-measured, every-test-failing, detection-off, detection-pending, too-few-revisions, tests-missing]}
              message: {type: string}
              machines:
                type: object
                description: The machines that it concerns.
                required: [count, items]
                properties:
                  count: {type: integer}
                  items:
                    type: array
                    items:
                      type: object
                      required: [machine, machine_id]
                      properties:
                        machine: {type: string}
                        machine_id: {type: integer}
        machines_measured: {type: integer}
        series_checked: {type: integer, description: At the newest revisions of the machines that ran.}
        series_too_new: {type: integer, description: Those with too few revisions to be checked.}
        main_metrics: {type: array, items: {type: string}, description: The few whose trends say the most about the suite or the machine.}
        main_trends: {type: array, items: {$ref: '#/components/schemas/ReportedTrend'}, description: 'All trends of the main metrics, whatever `limit` says.'}
        new_regressions: {$ref: '#/components/schemas/ReportedFindings'}
        still_open: {$ref: '#/components/schemas/ReportedFindings'}
        fixed_regressions: {$ref: '#/components/schemas/ReportedFindings'}
        improvements: {$ref: '#/components/schemas/ReportedFindings'}
        trends:
          type: object
          description: One for each machine and metric, the worst first.
          required: [count, items]
          properties:
            count: {type: integer}
            items: {type: array, items: {$ref: '#/components/schemas/ReportedTrend'}}
        failing_tests:
          type: object
          description: One for each machine and test, the new ones first.
          required: [count, items]
          properties:
            count: {type: integer}
            items:
              type: array
              items:
                type: object
                required: [machine, machine_id, test, revision, new]
                properties:
                  machine: {type: string}
                  machine_id: {type: integer}
                  test: {type: string}
                  revision: {type: string}
                  new: {type: boolean}
        quiet_machines:
          type: object
          description: The one that ran last comes first.
          required: [count, items]
          properties:
            count: {type: integer}
            items:
              type: array
              items:
                type: object
                required: [machine, machine_id, revision, last_run_at, quiet_since, usual_gap_seconds, retired]
                properties:
                  machine: {type: string}
                  machine_id: {type: integer}
                  revision: {type: string}
                  last_run_at: {type: string, format: date-time}
                  quiet_since: {type: string, format: date-time}
                  usual_gap_seconds: {type: [number, 'null']}
                  retired: {type: boolean}
    ReportedFindings:
      type: object
      description: The largest change by factor comes first.
      required: [count, items]
      properties:
        count: {type: integer}
        items:
          type: array
          items:
            type: object
            required: [machine, machine_id, id, type, state, previous_revision, revision, fixed_revision, detected_at, fixed_at, whole_suite, change_count, worst]
            properties:
              machine: {type: string}
              machine_id: {type: integer}
              id: {type: integer}
              type: {type: string, enum: [step, drift, budget, function]}
              state: {type: string}
              previous_revision: {type: string}
              revision: {type: string}
              fixed_revision: {type: [string, 'null']}
              detected_at: {type: string, format: date-time}
              fixed_at: {type: [string, 'null'], format: date-time}
              whole_suite: {type: boolean}
              change_count: {type: integer}
              others:
                type: array
                description: The less harmful findings of the same revision and type. They are in `count`, but are no items.
                items: {type: object, required: [machine, machine_id, id], properties: {machine: {type: string}, machine_id: {type: integer}, id: {type: integer}}}
              worst:
                type: object
                required: [test, metric, unit, before, after, change, provisional]
                properties:
                  test: {type: string}
                  metric: {type: string}
                  unit: {type: string}
                  before: {type: number}
                  after: {type: number}
                  change: {type: [number, 'null'], description: Null for growth from zero.}
                  provisional: {type: boolean}
    Cursor: {type: [string, 'null'], description: Null on the last page.}
    Deviation: {type: [number, 'null'], description: With n - 1; null for a single sample.}

    TokenSuites: {type: [array, 'null'], items: {type: string}, description: Null means all suites.}

    Token:
      type: object
      required: [id, name, scope, suites, state, created_by, created_at, expires_at, revoked_at, last_used_at]
      properties:
        id: {type: integer}
        name: {type: string}
        scope: {type: string, enum: [read, write, admin]}
        suites: {$ref: '#/components/schemas/TokenSuites'}
        state: {type: string, enum: [active, expired, revoked]}
        created_by: {type: string}
        created_at: {type: string, format: date-time}
        expires_at: {type: [string, 'null'], format: date-time}
        revoked_at: {type: [string, 'null'], format: date-time}
        last_used_at: {type: [string, 'null'], format: date-time, description: To within a minute.}
        token: {type: string, description: The text to send. Only the reply that makes it has it.}

    Suite:
      type: object
      required: [name, revision_order, default_branch, commit_url, strict, created_at]
      properties:
        name: {type: string}
        revision_order:
          type: [string, 'null']
          enum: [natural, time, ordinal, null]
          description: By groups of digits, or by time; null until the first run decides.
        default_branch: {type: [string, 'null'], description: Null means `main` or `master`.}
        commit_url: {type: [string, 'null'], description: 'An address with `{revision}` in it.'}
        source_url: {type: [string, 'null'], description: 'An address with `{file}` in it, and usually `{revision}` and `{line}`.'}
        strict: {type: boolean, description: Whether unknown metrics are refused.}
        created_at: {type: string, format: date-time}
        examine_all_runs: {type: boolean, description: Whether runs sent with `ignore_regressions` are examined all the same.}
        notice: {type: [string, 'null'], description: Why recent runs are not examined for regressions; null if they are.}

    Commit:
      type: object
      required: [id, parents, time, author, subject, measured]
      properties:
        id: {type: string}
        parents: {type: array, items: {type: string}}
        time: {type: [string, 'null'], format: date-time}
        author: {type: string}
        subject: {type: string}
        measured: {type: boolean, description: Whether it has a run on the main line.}

    Machine:
      type: object
      required: [id, name, last_revision, last_run_at, parameters]
      properties:
        id: {type: integer}
        name: {type: string}
        last_revision: {type: [string, 'null'], description: Of the run that arrived last.}
        last_run_at: {type: [string, 'null'], format: date-time, description: When the run that arrived last started. After a backfill it is the later start of the main line's newest run.}
        parameters: {type: object}

    Test:
      type: object
      required: [id, name, role, metrics]
      properties:
        id: {type: integer}
        name: {type: string}
        role: {$ref: '#/components/schemas/Role'}
        metrics: {type: array, items: {type: string}}

    Metric:
      type: object
      required: [name, kind, unit, higher_is_better, threshold, ignore_same_hash, direction, quantity]
      properties:
        name: {type: string}
        kind: {type: string, enum: [real, status, hash]}
        unit: {type: string}
        higher_is_better: {type: boolean}
        threshold: {type: [number, 'null'], description: 'The smallest relative change that counts; null if none does, as for context switches.'}
        max: {type: [number, 'null'], description: The upper limit of its budget.}
        min: {type: [number, 'null'], description: The lower limit.}
        ignore_same_hash: {type: boolean, description: Unchanged whenever the metric `hash` is.}
        direction: {$ref: '#/components/schemas/Direction'}
        quantity:
          type: string
          enum: [time, memory, size, rate, count, other]
          description: >-
            What it measures. `memory` is bytes that a heap profile can explain, and `size` is any
            other bytes. A whole metric is `other` if it has no tests or they differ.

    Role:
      type: string
      enum: [none, kernel, copy, tag]
      description: A GPU's kernel, a GPU's copy or memset, or a span that SystemTap timed.

    Direction:
      type: string
      enum: [lower, higher, unknown]
      description: >-
        Which way is better. A change in an `unknown` direction is at most `unsure`, and raises no
        regression. A whole metric is also `unknown` if the uploads of its tests disagree.

    Culprit:
      type: object
      required: [id]
      properties:
        id: {type: string, description: The commit's hash.}
        author: {type: [string, 'null']}
        subject: {type: [string, 'null']}
        metric: {type: [string, 'null'], description: What was measured.}
        change: {type: [number, 'null'], description: Against the last commit before it that could be measured.}
        suspects:
          type: array
          description: The functions that grew, largest first.
          items:
            type: object
            required: [name, delta]
            properties:
              name: {type: string}
              via: {type: [string, 'null'], description: 'The function below it in which the weight was counted, such as `memcpy`; null for its own weight.'}
              file: {type: [string, 'null'], description: 'With `line`, its line that moved most: in the head, or in the base if it shrank.'}
              line: {type: [integer, 'null']}
              delta: {type: number}
        untested: {type: array, items: {type: string}, description: 'The commits just before it that did not build or run, and may be to blame instead.'}

    TriageBase:
      type: object
      description: What the editor last saw. If one of these has since become something other than what the edit sets, the answer is 409.
      properties:
        state: {type: string}
        note: {type: [string, 'null']}
        bug: {type: [string, 'null']}
    RegressionBrief:
      type: object
      required: [id, machine, machine_id, state, triage, finding]
      properties:
        id: {type: integer}
        machine: {type: string}
        machine_id: {type: integer}
        state: {type: string}
        triage: {type: [string, 'null']}
        finding: {type: string}
    Regression:
      type: object
      required: [id, kind, type, provisional, whole_suite, notice, machine, machine_id, branch, revision, previous_revision, state, finding, fixed_revision, note, bug, culprits, detected_at, parameter_changes, change_count, changes]
      properties:
        id: {type: integer}
        kind: {type: string, enum: [regression, improvement]}
        type: {type: string, enum: [step, drift, budget, function]}
        provisional: {type: boolean, description: All of its changes are.}
        whole_suite: {type: boolean, description: Nearly all the tests of a metric moved together.}
        notice: {type: [string, 'null'], description: What to bear in mind before blaming a commit.}
        machine: {type: string}
        machine_id: {type: integer}
        branch: {type: [string, 'null'], description: Null on the main line.}
        revision: {type: string, description: 'The first that is surely at the new level. The cause lies after `previous_revision`, up to this one.'}
        tag: {$ref: '#/components/schemas/RevisionTag'}
        fields: {$ref: '#/components/schemas/RevisionFields'}
        previous_tag: {$ref: '#/components/schemas/RevisionTag'}
        previous_revision: {type: string, description: 'The last at the old level, for most of the changes.'}
        state: {type: string, enum: [new, confirmed, accepted, false-alarm, fixed, retracted]}
        triage: {type: [string, 'null'], description: The state that a person gave it; null while it follows the data.}
        triage_history:
          type: array
          description: Each change of state that a person made, oldest first.
          items:
            type: object
            required: [from, to, by, at]
            properties:
              from: {type: string}
              to: {type: string}
              by: {type: [string, 'null'], description: The name of the token; null if none was sent.}
              at: {type: string, format: date-time}
        finding: {type: string, enum: [open, fixed, retracted], description: 'What the data says, whatever the triage.'}
        fixed_revision: {type: [string, 'null'], description: 'Where the level came back, for most of the changes.'}
        note: {type: [string, 'null']}
        bug: {type: [string, 'null']}
        culprits: {type: array, items: {$ref: '#/components/schemas/Culprit'}, description: 'What a bisection found, oldest first.'}
        detected_at: {type: string, format: date-time}
        parameter_changes:
          type: array
          description: The machine's parameters that differ between the two revisions.
          items:
            type: object
            required: [name, before, after]
            properties:
              name: {type: string}
              before: {type: [string, 'null']}
              after: {type: [string, 'null']}
        commits: {type: array, items: {$ref: '#/components/schemas/Commit'}, description: 'The first 100 after `previous_revision`, up to `revision`; empty if the graph does not know them.'}
        commit_count: {type: integer}
        commits_have_gap: {type: boolean, description: The range has further commits that no clone has sent.}
        change_count: {type: integer}
        recovered_count: {type: integer, description: The changes whose series is back at its old level.}
        harm: {type: [number, 'null'], description: 'The factor by which `worst` moved, up or down, so 1 or more. Null if it moved from or to zero, which ranks highest.'}
        worst: {$ref: '#/components/schemas/Change', description: 'The change by the largest factor, of those that have not recovered if there are any.'}
        others: {type: array, description: 'With `group=commit`, the further findings of its commit, if it has any.', items: {$ref: '#/components/schemas/RegressionBrief'}}
        changes: {type: array, description: The largest first., items: {$ref: '#/components/schemas/Change'}}
    Change:
      type: object
      required: [test, metric, unit, previous_revision, before, after, change, confidence, provisional, fixed_revision, related, instructions, suspects, suspects_source, hint]
      properties:
        test: {type: string}
        metric: {type: string}
        function: {type: string, description: 'Only in a finding of type `function`: the one whose self weight `before` and `after` give.'}
        unit: {type: string}
        previous_revision: {type: string}
        before: {type: number}
        after: {type: number}
        limit: {type: [number, 'null'], description: 'In a finding of the type `budget`, the limit that `after` is beyond.'}
        change: {type: [number, 'null'], description: 'after/before - 1; null if `before` is 0.'}
        confidence: {type: number, description: How often such a change has proved to be real.}
        provisional: {type: boolean, description: Too young to be told from a burst of noise.}
        fixed_revision: {type: [string, 'null']}
        related:
          type: array
          description: The other heap peaks of the test that moved with this one.
          items:
            type: object
            required: [metric, unit, before, after, change, fixed_revision]
            properties:
              metric: {type: string}
              unit: {type: string}
              before: {type: number}
              after: {type: number}
              change: {type: [number, 'null']}
              fixed_revision: {type: [string, 'null']}
        instructions:
          type: [object, 'null']
          description: For a time, the test's count of instructions at the same two revisions. Null if either has none.
          required: [before, after, change, moved]
          properties:
            before: {type: number}
            after: {type: number}
            change: {type: [number, 'null']}
            moved: {type: boolean}
        suspects:
          type: array
          description: What grew most or, for an improvement, shrank most.
          items:
            type: object
            required: [name, via, base, head, delta]
            properties:
              name: {type: string}
              via: {type: [string, 'null'], description: 'The function below it in which the weight was counted, such as `memcpy`; null for its own weight.'}
              file: {type: [string, 'null'], description: 'With `line`, its line that moved most: in the head, or in the base if it shrank.'}
              line: {type: [integer, 'null']}
              url: {type: [string, 'null'], description: The line's address from the suite's `source_url`.}
              base: {type: number}
              head: {type: number}
              delta: {type: number}
        suspects_source:
          type: [object, 'null']
          description: For a profile, pass `event`, `base` and `head` to profile/diff with the change's test.
          required: [kind, unit, base, head]
          properties:
            kind: {type: string, enum: [profile, gpu, tags]}
            event: {type: string, description: Of the profile.}
            base_run: {type: integer, description: The first run that brought a profile at `base`.}
            metric: {type: string, description: 'That the kernels, copies or tags were compared by.'}
            prefix: {type: string, description: "What makes a test's name of a kernel's, copy's or tag's."}
            unit: {type: string}
            base: {type: string, description: The revision that was compared.}
            head: {type: string}
        hint: {type: [string, 'null'], description: 'With no suspects: why, or what to upload.'}
    Patterns:
      type: array
      description: Names, in which `*` stands for any text. One must match, unless the list is empty.
      maxItems: 100
      items: {type: string, minLength: 1, maxLength: 1000}
    Subscription:
      type: object
      required: [id, address, regressions, digest, all_branches, created_at, pending, delivered, failed, last_problem]
      properties:
        id: {type: integer}
        address: {type: string}
        regressions: {type: boolean}
        digest: {type: [string, 'null'], enum: [daily, weekly, null]}
        all_branches: {type: boolean}
        machines: {$ref: '#/components/schemas/Patterns'}
        tests: {$ref: '#/components/schemas/Patterns'}
        metrics: {$ref: '#/components/schemas/Patterns'}
        created_at: {type: string, format: date-time}
        pending: {type: integer}
        delivered: {type: integer, description: Mails that the mail server accepted.}
        failed: {type: integer, description: Mails that were given up.}
        last_problem: {type: [string, 'null'], description: 'Why the latest attempt failed, if it did.'}
    Webhook:
      type: object
      required: [id, origin, format, all_branches, created_at, pending, delivered, failed, last_problem]
      properties:
        id: {type: integer}
        origin: {type: string, description: 'The scheme, host and port. The rest of the address may be a secret.'}
        format: {type: string, enum: [json, slack]}
        all_branches: {type: boolean}
        machines: {$ref: '#/components/schemas/Patterns'}
        tests: {$ref: '#/components/schemas/Patterns'}
        metrics: {$ref: '#/components/schemas/Patterns'}
        created_at: {type: string, format: date-time}
        pending: {type: integer}
        delivered: {type: integer}
        failed: {type: integer, description: Deliveries that were given up.}
        last_problem: {type: [string, 'null'], description: 'Why the latest attempt failed, if it did.'}
        secret: {type: string, description: Only in the reply that made it.}
    Receipt:
      type: object
      required: [id, url, created, suite, machine, revision, branch, format, series, warnings]
      properties:
        id: {type: integer}
        url: {type: string}
        created: {type: boolean}
        main_line: {type: boolean}
        suite: {type: string}
        machine: {type: string}
        revision: {type: string}
        branch: {type: [string, 'null']}
        format: {type: string}
        series: {type: integer, description: How many pairs of test and metric it has.}
        warnings: {$ref: '#/components/schemas/Warnings'}

    Run:
      type: object
      description: In a list, a run has only the required members.
      required: [id, machine, machine_id, revision, branch, test, format, series, received_at, start_time, end_time]
      properties:
        id: {type: integer}
        machine: {type: string}
        machine_id: {type: integer}
        revision: {type: string}
        tag: {$ref: '#/components/schemas/RevisionTag'}
        fields: {$ref: '#/components/schemas/RevisionFields'}
        branch: {type: [string, 'null']}
        test: {type: [string, 'null']}
        format: {type: string}
        series: {type: integer}
        received_at: {type: string, format: date-time}
        start_time: {type: string, format: date-time}
        end_time: {type: string, format: date-time}
        main_line: {type: boolean, description: 'False on a branch, and at a commit that the main line does not hold.'}
        parameters: {type: object, description: The run keys of an LNT report.}
        meta: {$ref: '#/components/schemas/Meta'}
        warnings: {$ref: '#/components/schemas/Warnings'}
        measurements: {type: array, items: {$ref: '#/components/schemas/Measurement'}}
        profiles: {$ref: '#/components/schemas/Contents'}
        timelines: {$ref: '#/components/schemas/Contents'}
        tables: {$ref: '#/components/schemas/Contents'}
        files:
          type: array
          items:
            type: object
            required: [name, format, size]
            properties:
              name: {type: string}
              format: {type: [string, 'null']}
              size: {type: integer}
              sent_size: {type: integer, description: 'There if large symbol files were taken out of it; `size` is then that of what is kept.'}
              kept: {type: boolean, description: 'There, and false, once retention has dropped the file.'}
              results:
                type: array
                description: The files with results that it is or holds, by which a later copy is known.
                items:
                  type: object
                  required: [name, test, checksum, size, counted]
                  properties:
                    place: {type: string, description: 'The number of the uploaded file, then that in each archive.'}
                    name: {type: string}
                    test: {type: string}
                    checksum: {type: string, description: 'Of the unpacked bytes, as `xxh128sum` prints it.'}
                    size: {type: integer}
                    start: {type: string, description: Short digests of its first bytes.}
                    has_timestamps: {type: boolean}
                    has_profiles: {type: boolean}
                    named_share: {type: number, description: The share of the weight in functions with a symbol.}
                    nearness: {type: integer, description: 'From 1 for folded stacks to 4 for perf.data, or else 0.'}
                    weight: {type: number, description: 'The sum of its profiles if they are whole and from perf, or else 0.'}
                    counted: {type: boolean, description: False if another copy gives its results.}

    Contents:
      type: array
      description: What a run has; each kind has a route for the content.
      items:
        type: object
        required: [test]
        properties:
          test: {type: string}
          name: {type: string}
          event: {type: string}
          unit: {type: string}

    Report:
      type: object
      required: [format, meta, measurements, timelines, profiles, tables, warnings]
      properties:
        format: {type: string}
        profile_totals: {$ref: '#/components/schemas/ProfileTotals'}
        meta: {$ref: '#/components/schemas/Meta'}
        submission: {type: object, description: The machine and run that an LNT report names.}
        failures: {type: array, items: {type: string}, description: The tests that failed. Absent if none did.}
        measurements: {type: array, items: {$ref: '#/components/schemas/Measurement'}}
        timelines: {type: array, items: {$ref: '#/components/schemas/Timeline'}}
        profiles: {type: array, items: {$ref: '#/components/schemas/Profile'}}
        tables: {type: array, items: {$ref: '#/components/schemas/Table'}}
        warnings: {$ref: '#/components/schemas/Warnings'}

    ProfileTotals:
      type: string
      enum: [sampled, heap-peak, measured]
      description: >-
        Each profile's total is tracked as `<event>-total`: as an estimate (`sampled`, the default), or as an
        exact peak of memory (`heap-peak`). With `measured`, the measurements hold all that is to be tracked.

    MeasuredQuantity:
      type: string
      enum: [other, time, memory, size, rate, count]
      description: Without it, the unit and the name decide. A heap profile can explain `memory`.

    Meaning:
      type: string
      enum: [none, instructions, sampled-total, heap-peak]
      description: A count of instructions, the total of a sampled profile, or one view of a peak of memory.

    ReportUpload:
      type: object
      description: >-
        The format `report`. Any `Report` is one too. Keys come in any order, and an unknown one is refused
        with its place. Times become `s` and sizes `B`.
      additionalProperties: false
      properties:
        measurements:
          type: array
          items:
            type: object
            description: It has either `value` or `samples`. Entries with the same test and metric add samples.
            required: [metric]
            additionalProperties: false
            properties:
              test: {type: string, default: ''}
              metric: {type: string}
              unit: {type: string, default: ''}
              value: {type: [number, string, 'null']}
              samples: {type: array, items: {type: [number, string, 'null']}}
              direction: {$ref: '#/components/schemas/Direction'}
              kind: {type: string, enum: [real, status, hash], description: 'A status is 0 (pass), 1 (fail) or 2 (expected failure). Only a hash is a string.'}
              quantity: {$ref: '#/components/schemas/MeasuredQuantity'}
              meaning: {$ref: '#/components/schemas/Meaning'}
              role: {$ref: '#/components/schemas/Role'}
              role_name: {type: string}
        failures:
          type: array
          items:
            type: [string, object]
            description: A test's name, alone or with a reason.
            additionalProperties: false
            properties:
              test: {type: string, default: ''}
              reason: {type: string}
        timelines:
          type: array
          items:
            type: object
            required: [name, x, y]
            additionalProperties: false
            properties:
              test: {type: string, default: ''}
              name: {type: string}
              unit: {type: string, default: ''}
              x_unit: {type: string, default: s}
              x: {type: array, items: {type: number}}
              y: {type: array, items: {type: number}}
        profiles:
          type: array
          items:
            type: object
            description: It has `stacks`, `functions` or both. Without stacks it is stored with `partial_stacks`.
            required: [event]
            additionalProperties: false
            properties:
              test: {type: string, default: ''}
              event: {type: string}
              unit: {type: string, default: count}
              total: {type: number, description: 'By default, the sum of the weights.'}
              recordings: {type: integer, minimum: 1, default: 1, description: How many recordings the weights are the sum of.}
              partial_stacks: {type: boolean}
              incomplete: {type: boolean}
              stacks:
                type: array
                items:
                  type: object
                  required: [frames, weight]
                  additionalProperties: false
                  properties:
                    frames: {type: array, items: {type: [string, integer]}, description: 'Names, or positions in `functions`; the outermost first.'}
                    inlined: {type: array, items: {type: integer}, description: 'Positions in `frames`, in rising order.'}
                    weight: {type: number, minimum: 0}
              functions:
                type: array
                items:
                  type: object
                  required: [name]
                  additionalProperties: false
                  properties:
                    name: {type: string}
                    module: {type: string}
                    self: {type: number, description: Required where there are no stacks.}
                    total: {type: number}
              lines:
                type: array
                items:
                  type: object
                  required: [function, line, self]
                  additionalProperties: false
                  properties:
                    function: {type: [string, integer], description: As in `frames`.}
                    file: {type: string}
                    line: {type: integer}
                    self: {type: number}
        profile_totals: {$ref: '#/components/schemas/ProfileTotals'}
        tables:
          type: array
          items:
            type: object
            required: [name, columns]
            additionalProperties: false
            properties:
              test: {type: string, default: ''}
              name: {type: string}
              title: {type: string}
              columns: {type: array, items: {type: string}}
              rows: {type: array, items: {type: array, items: {type: [number, string, 'null']}}}
        meta: {type: object, description: Facts about the run. Each value is kept as text.}
        warnings: {$ref: '#/components/schemas/Warnings'}
        format: {type: string, description: 'Where it names another format, as in a printed report, units are kept as they are.'}
        submission: {type: object, description: As printed for an LNT report.}

    Meta: {type: object, additionalProperties: {type: string}}

    HistoryReceipt:
      type: object
      required: [format, runs, series, known_series, warnings]
      properties:
        format: {type: string, enum: [csv, action-benchmark]}
        runs: {type: integer, description: How many were added.}
        series: {type: integer, description: Of all those runs together.}
        known_series: {type: integer, description: 'Left out, because their machine has them at that revision.'}
        warnings: {$ref: '#/components/schemas/Warnings'}
    Warnings:
      type: array
      items:
        type: object
        required: [message]
        properties:
          line: {type: integer}
          message: {type: string}
          about_upload:
            type: boolean
            description: It concerns the request rather than its files, so a reparse keeps it.

    Measurement:
      type: object
      required: [test, metric, unit, samples]
      properties:
        test: {type: string}
        metric: {type: string}
        unit: {type: string}
        kind: {type: string, enum: [status, hash], description: Absent for ordinary numbers.}
        direction: {$ref: '#/components/schemas/Direction'}
        quantity: {$ref: '#/components/schemas/MeasuredQuantity'}
        meaning: {$ref: '#/components/schemas/Meaning'}
        role: {$ref: '#/components/schemas/Role'}
        role_name: {type: string, description: The end of the test's name that has the role. Absent if all of it does.}
        samples:
          type: array
          description: Equal indexes within a test belong together; null is an empty place.
          items: {type: [number, string, 'null']}

    Timeline:
      type: object
      required: [test, name, unit, x_unit, x, y]
      properties:
        test: {type: string}
        name: {type: string}
        unit: {type: string}
        x_unit: {type: string}
        x: {type: array, items: {type: number}}
        y: {type: array, items: {type: number}}

    GpuCopy:
      type: object
      required: [time, GPU, HtoD, DtoH, DtoD]
      properties:
        time: {type: number}
        GPU: {type: integer}
        HtoD: {type: [number, 'null']}
        DtoH: {type: [number, 'null']}
        DtoD: {type: [number, 'null']}

    Table:
      type: object
      required: [test, name, columns, rows]
      properties:
        test: {type: string}
        name: {type: string}
        title: {type: string, description: "A histogram's heading, or the file that a table of snapshots is from."}
        columns: {type: array, items: {type: string}}
        rows: {type: array, items: {type: array, items: {type: [number, string, 'null']}}}

    Profile:
      type: object
      required: [test, event, unit, total, partial_stacks, functions]
      properties:
        test: {type: string}
        event: {type: string}
        unit: {type: string}
        total: {type: number}
        partial_stacks: {type: boolean, description: The input did not allow whole stacks to be rebuilt.}
        incomplete:
          type: boolean
          description: >-
            The file is known to be cut short. Such a profile is given only where there is no whole
            one. It is never pooled or tracked, and a difference that needs it is refused with 409.
        runs: {type: integer, description: How many runs were added up.}
        recordings: {type: integer, description: How many recordings the weights are the sum of. A report leaves out 1.}
        events: {type: array, items: {type: string}, description: The profiles that the test has here.}
        functions:
          type: array
          items:
            type: object
            required: [name, module, self, total]
            properties:
              name: {type: string}
              module: {type: string}
              self: {type: number}
              total: {type: number}
              inlined: {type: boolean, description: Whether some frame of it is inlined.}

    Baseline:
      type: object
      required: [name, revision, comment, set_at]
      properties:
        name: {type: string}
        revision: {type: string}
        comment: {type: [string, 'null']}
        set_at: {type: string, format: date-time}
    Matrix:
      type: object
      required: [revision, series, machines, summaries, geomeans, items, next]
      properties:
        revision: {type: string}
        series: {type: integer, description: The rows of all pages.}
        machines:
          description: The columns, with the reference first. `summaries` and all `cells` have this order.
          type: array
          items: {$ref: '#/components/schemas/Side'}
        summaries:
          type: array
          items:
            type: object
            properties:
              regressed: {type: integer}
              improved: {type: integer}
              unchanged: {type: integer}
              unsure: {type: integer}
              added: {type: integer}
              removed: {type: integer}
              nothing_compared: {type: [string, 'null']}
        geomeans:
          description: For each metric, over the series that passed, above zero, on every machine that has the metric.
          type: array
          items:
            type: object
            required: [metric, unit, direction, n, cells]
            properties:
              metric: {type: string}
              unit: {type: [string, 'null'], description: 'Null, like the values, if the series differ in unit or direction.'}
              direction: {$ref: '#/components/schemas/Direction'}
              n: {type: integer}
              cells:
                type: array
                items:
                  type: object
                  properties:
                    value: {type: [number, 'null']}
                    change: {type: [number, 'null']}
        items:
          type: array
          items:
            type: object
            required: [test, metric, unit, direction, cells]
            properties:
              test: {type: string}
              metric: {type: string}
              unit: {type: string}
              direction: {$ref: '#/components/schemas/Direction'}
              cells:
                type: array
                items:
                  type: object
                  required: [value, change, low, high, verdict, failed]
                  properties:
                    value: {type: [number, 'null'], description: The median.}
                    change: {type: [number, 'null'], description: Against the reference; 0.05 is 5%.}
                    low: {type: [number, 'null'], description: 'With `high`, a 95% interval for `change`.'}
                    high: {type: [number, 'null']}
                    verdict: {enum: [regressed, improved, unchanged, unsure, added, removed, null]}
                    failed: {type: boolean}
        next: {$ref: '#/components/schemas/Cursor'}
    RevisionTag: {type: string, description: "The revision's tag, if an LNT v5 client gave it one."}
    RevisionFields: {type: object, description: "The revision's fields, if an LNT v5 client gave it any."}
    Side:
      type: object
      required: [machine, machine_id, revision, branch, runs]
      properties:
        machine: {type: string}
        machine_id: {type: integer}
        revision: {type: string}
        tag: {$ref: '#/components/schemas/RevisionTag'}
        fields: {$ref: '#/components/schemas/RevisionFields'}
        branch: {type: [string, 'null'], description: Null on the main line.}
        runs: {type: array, items: {type: integer}}

    SymbolTable:
      type: object
      required: [build_id, symbols, size, lines, unwind, code]
      properties:
        build_id: {type: string}
        symbols: {type: integer, description: How many names it holds.}
        size: {type: integer, description: 'The bytes that it takes, with its parts.'}
        lines: {type: integer, description: The bytes of its source lines and inlined functions; 0 if it has none.}
        unwind: {type: integer, description: Likewise for its unwinding rules.}
        code: {type: integer, description: Likewise for its machine code.}

    Comparison:
      type: object
      required: [base, head, summary, items]
      properties:
        base: {$ref: '#/components/schemas/Side'}
        head: {$ref: '#/components/schemas/Side'}
        base_distance: {type: [integer, 'null'], description: 'The unmeasured commits after the base, up to the fork point. Null unless the commit graph chose the base.'}
        parameter_changes:
          type: array
          description: The machine's parameters that differ between the sides.
          items:
            type: object
            required: [name, before, after]
            properties:
              name: {type: string}
              before: {type: [string, 'null']}
              after: {type: [string, 'null']}
        whole_suite: {type: boolean, description: 'Nearly all series of some metric moved together, by more than whole runs usually differ.'}
        notice: {type: [string, 'null'], description: Then says that the machine may be the cause.}
        run_factors:
          type: array
          description: How the runs differed as a whole, for each metric in which that was divided out or was unusual.
          items:
            type: object
            required: [metric, change, usual, whole_suite]
            properties:
              metric: {type: string}
              change: {type: [number, 'null'], description: 'head / base - 1, as the series have it in common.'}
              usual: {type: [number, 'null'], description: The largest such change that counts as the machine's noise.}
              whole_suite: {type: boolean}
        summary:
          type: object
          description: The number of series with each verdict, and more.
          required: [regressed, improved, unchanged, unsure, added, removed, history_revisions, geomeans, tests_added, tests_removed, tests_newly_failing]
          properties:
            regressed: {type: integer}
            improved: {type: integer}
            unchanged: {type: integer}
            unsure: {type: integer}
            added: {type: integer}
            removed: {type: integer}
            nothing_compared: {type: [string, 'null'], description: 'Null if a series was compared. Otherwise why none was, and what to do; a gate must then not pass.'}
            history_revisions: {type: integer, description: Revisions before the base that were read for the noise.}
            geomeans:
              type: array
              items:
                type: object
                required: [metric, n, change, higher_is_better]
                properties:
                  metric: {type: string}
                  n: {type: integer, description: Series that passed on both sides and kept their sign.}
                  change: {type: [number, 'null'], description: 'The geometric mean of head / base, minus 1.'}
                  higher_is_better: {type: boolean}
            tests_added: {type: array, items: {type: string}}
            tests_removed: {type: array, items: {type: string}}
            tests_newly_failing: {type: array, items: {type: string}}
        items:
          type: array
          items:
            type: object
            required: [test, metric, unit, base, head, change, verdict, low, high, p_value, q_value, basis, base_n, head_n, threshold, higher_is_better]
            properties:
              test: {type: string}
              metric: {type: string}
              unit: {type: string}
              base: {type: [number, 'null'], description: The median.}
              head: {type: [number, 'null'], description: The median.}
              change: {type: [number, 'null'], description: 'head / base - 1; null if a side is missing, or only the base is 0.'}
              verdict: {type: string, enum: [regressed, improved, unchanged, unsure, added, removed]}
              low: {type: [number, 'null'], description: 'With `high`, a 95% interval for the change.'}
              high: {type: [number, 'null']}
              p_value: {type: [number, 'null']}
              q_value: {type: [number, 'null'], description: The p-value adjusted for the number of series.}
              basis: {type: string, enum: [none, samples, history, same-hash, new-failure, old-failure, unknown-direction, budget], description: What the verdict rests on.}
              base_n: {type: integer, description: Samples that count.}
              head_n: {type: integer}
              threshold: {type: [number, 'null']}
              adjusted_change: {type: [number, 'null'], description: 'The change with the run factor divided out. Unless it is null, the verdict and the p-value follow it.'}
              adjusted_low: {type: [number, 'null'], description: 'With `adjusted_high`, a 95% interval for it.'}
              adjusted_high: {type: [number, 'null']}
              limit: {type: [number, 'null'], description: The limit of the budget that `head` is beyond.}
              higher_is_better: {type: boolean}

    ProfileDiff:
      type: object
      required: [base, head, test, event, events, unit, base_total, head_total, base_profiles, head_profiles, partial_stacks, functions]
      properties:
        base: {$ref: '#/components/schemas/Side'}
        head: {$ref: '#/components/schemas/Side'}
        base_distance: {type: [integer, 'null']}
        test: {type: string}
        event: {type: string}
        events: {type: array, items: {type: string}, description: All that both sides have.}
        unit: {type: string}
        base_total: {type: number}
        head_total: {type: number}
        base_profiles: {type: integer, description: How many recordings the side has.}
        head_profiles: {type: integer}
        partial_stacks: {type: boolean}
        functions:
          type: array
          description: With `format=tree` these have only a name and module.
          items:
            type: object
            required: [name, module]
            properties:
              name: {type: string}
              module: {type: string}
              base: {type: number, description: Self weight.}
              head: {type: number}
              delta: {type: number, description: head - base.}
              base_total: {type: number, description: With all that it calls.}
              head_total: {type: number}
              variation: {type: string, enum: [unknown, within, exceeded], description: Whether `delta` exceeds the usual variation; it takes three profiles to tell.}
              deviation: {type: [number, 'null'], description: Of the self weight from run to run.}
              p_value: {type: [number, 'null']}
              file: {type: [string, 'null'], description: 'With `line`, its line that moved most: in the head, or in the base if it shrank.'}
              line: {type: [integer, 'null']}
              url: {type: [string, 'null'], description: The line's address from the suite's `source_url`.}
        nodes:
          type: object
          description: Only with `format=tree`. Arrays by node, depth first. Node 0 is the root, whose parent and function are -1.
          required: [parent, function, base, head]
          properties:
            parent: {type: array, items: {type: integer}}
            function: {type: array, items: {type: integer}, description: An index into `functions`.}
            base: {type: array, items: {type: number}, description: Self weight.}
            head: {type: array, items: {type: number}}

    ProfileTree:
      type: object
      required: [unit, total, partial_stacks, functions, nodes]
      properties:
        unit: {type: string}
        total: {type: number}
        partial_stacks: {type: boolean}
        functions:
          type: array
          items:
            type: object
            required: [name, module]
            properties:
              name: {type: string}
              module: {type: string}
        nodes:
          type: object
          description: Node 0 is the root, whose parent and function are -1. Parents come first.
          required: [parent, function, self]
          properties:
            parent: {type: array, items: {type: integer}}
            function: {type: array, items: {type: integer}}
            self: {type: array, items: {type: number}}
            inlined: {type: array, items: {type: integer}, description: 'The nodes that are inlined frames, if any are.'}
    LntMerge: {type: string, enum: [reject, append, replace], default: reject, description: What to do if an LNT report of this machine and order is there already.}
    LntSelectMachine: {type: string, enum: [match, update, split], default: match, description: What to do if the machine's keys have changed.}
    LntForm:
      type: object
      properties:
        input_data: {type: string, description: 'The report, of version 0, 1 or 2.'}
        file: {type: string, contentMediaType: application/octet-stream, description: 'The report, instead of `input_data`.'}
        merge: {$ref: '#/components/schemas/LntMerge'}
        select_machine: {$ref: '#/components/schemas/LntSelectMachine'}
        update_machine: {type: string, description: '`1` means `select_machine=update`.'}
        ignore_regressions: {type: string, description: Any value keeps the run out of detection.}
    LntMachine:
      type: object
      required: [id, name]
      properties: {id: {type: integer}, name: {type: string}}
      additionalProperties: true
    LntRun:
      type: object
      required: [id, start_time, end_time, order_id, order_by]
      properties:
        id: {type: integer}
        start_time: {type: string}
        end_time: {type: string}
        order_id: {type: integer}
        order_by: {type: string, description: 'The names of the order fields, joined by commas.'}
      additionalProperties: true
    LntSample:
      type: object
      required: [id]
      properties: {id: {type: integer}, run_id: {type: integer}, test_id: {type: integer}, name: {type: string}}
      additionalProperties: {type: [number, string, 'null']}
    LntFields:
      type: array
      items: {type: object, required: [name], properties: {name: {type: string}, order: {type: boolean}}}
    LntSchema:
      type: object
      required: [format_version, name, metrics, run_fields, machine_fields]
      properties:
        format_version: {type: string}
        name: {type: string}
        run_fields: {$ref: '#/components/schemas/LntFields'}
        machine_fields: {$ref: '#/components/schemas/LntFields'}
        metrics:
          type: array
          items:
            type: object
            required: [name, type, bigger_is_better, ignore_same_hash, display_name, unit, unit_abbrev]
            properties:
              name: {type: string}
              type: {type: string, enum: [Real, Status, Hash]}
              bigger_is_better: {type: boolean}
              ignore_same_hash: {type: boolean}
              display_name: {type: string}
              unit: {type: [string, 'null']}
              unit_abbrev: {type: [string, 'null']}
