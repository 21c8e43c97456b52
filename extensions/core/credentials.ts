const FOLDERS = /\/(?:\.ssh|\.aws|\.azure|\.gnupg|\.kube|\.docker|\.config\/(?:gcloud|gh)|\.?secrets)(?:\/|$)/i;
const FILES =
  /\/(?:\.env(?:\.[^/]+)?|[^/]+\.(?:env|pem|key|p12|pfx|jks|keystore|tfvars|tfstate)|id_(?:rsa|dsa|ecdsa|ed25519)|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.?credentials(?:\.(?:json|ya?ml|toml))?|secrets?\.(?:json|ya?ml|toml)|auth\.json|service-account[^/]*\.json)$/i;
const TEMPLATES = /\.(?:example|sample|template|dist)$/i;

/** Whether a file of this name usually holds keys or passwords. The path must hold a slash before the name. */
export function isCredentialFile(path: string): boolean {
  return FOLDERS.test(path) || (FILES.test(path) && !TEMPLATES.test(path));
}
