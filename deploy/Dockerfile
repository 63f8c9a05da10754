# From the repository's root: docker build --file deploy/Dockerfile --tag newsloom:0.1.0 .
FROM python:3.11-slim AS build
RUN python -m venv /opt/newsloom
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE NOTICE ./
COPY services services
RUN /opt/newsloom/bin/pip install --no-cache-dir --constraint requirements.lock ".[japanese,languages]" \
    && /opt/newsloom/bin/newsloom compile --portable

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --no-create-home newsloom \
    && install --directory --mode 700 --owner newsloom --group newsloom /data
COPY --from=build /opt/newsloom /opt/newsloom
# The package holds every loop compiled, but is read-only. Anything else would be kept here.
ENV PATH=/opt/newsloom/bin:$PATH NUMBA_CACHE_DIR=/tmp/numba
USER 10001:10001
WORKDIR /data
EXPOSE 8470 8471
ENTRYPOINT ["newsloom"]
CMD ["--help"]
