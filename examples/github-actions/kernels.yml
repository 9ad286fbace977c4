# Copy this to .github/workflows/ in a repository whose tests are tests/*.amber, and set the repository variable
# QPURIG_URL to the git URL of qpurig. The second job needs a runner with a board at /dev/ttyUSB0 and qpurig installed.
name: kernels
on: [push, pull_request]

jobs:
  model:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        v3d: [42, 71]
    steps:
      - uses: actions/checkout@v4
      - name: Build qpurig
        env:
          QPURIG_URL: ${{ vars.QPURIG_URL }}
        run: |
          git clone --depth 1 "$QPURIG_URL" "$RUNNER_TEMP/qpurig"
          "$RUNNER_TEMP/qpurig/ci/build"
          echo "$RUNNER_TEMP/qpurig/build" >>"$GITHUB_PATH"
      - name: Run the tests in QEMU
        run: qpurig run --on qemu --v3d ${{ matrix.v3d }} --junit results.xml tests/*.amber
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: model-${{ matrix.v3d }}
          path: results.xml

  silicon:
    if: github.event_name == 'push' # a pull request's code stays off your own machine
    runs-on: self-hosted
    concurrency: board
    steps:
      - uses: actions/checkout@v4
      - name: Run the tests on the board
        run: |
          qpurig chainload --on /dev/ttyUSB0
          qpurig run --on /dev/ttyUSB0 --bring-up --junit results.xml tests/*.amber
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: silicon
          path: results.xml
