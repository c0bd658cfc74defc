name: A wrong figure, a missing GPU or another fault
description: With a capture, the fault can be replayed and mended without your hardware.
body:
  - type: textarea
    id: fault
    attributes:
      label: What did you run, what did it give, and what should it give?
      description: For a wrong figure, link to the vendor's page or paste the output of the vendor's tool.
    validations:
      required: true
  - type: textarea
    id: capture
    attributes:
      label: A capture of the machine
      description: >-
        Run `gpuspec capture capture.json` where the fault shows, in the same container or job, and drop the file here.
        It is JSON that you can read first, with the raw answers of the drivers and the system about the GPUs, their links and
        health and the host's CPU and memory, and the variables that mask devices, such as `CUDA_VISIBLE_DEVICES`.
        It has no host name, user name or serial number. Its UUIDs are replaced, and paths outside the system's folders are cut
        to the library's name. A fault of `lookup` needs only the name that you typed.
  - type: input
    id: version
    attributes:
      label: The output of `gpuspec --version`, your system, and how you installed gpuspec
    validations:
      required: true
