# Add to .gitlab-ci.yml. It needs no privileged runner.
build-sandrepro:
  stage: .pre
  image: golang:1.26
  variables:
    GIT_STRATEGY: none
    GOTOOLCHAIN: auto
  script:
    - git clone https://github.com/sandrepro/sandrepro /tmp/sandrepro
    - make -C /tmp/sandrepro dist ARCHES=$(go env GOARCH)
    - install /tmp/sandrepro/dist/sandrepro-linux-* sandrepro-static
  artifacts:
    paths: [sandrepro-static]
    expire_in: 1 day

reproducible:
  image: gcc:14 # the image that your project builds in
  needs: [build-sandrepro]
  script:
    - mv sandrepro-static /tmp/sandrepro
    - /tmp/sandrepro check --report sandrepro.xml --report sandrepro.html -- make
  artifacts:
    when: always
    paths: [sandrepro.html]
    reports:
      junit: sandrepro.xml
