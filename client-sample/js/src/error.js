export const ErrorCode = Object.freeze({ usage: 1, connection: 2, timeout: 3, protocol: 4 });

export class HitdError extends Error {
  /**
   * @param {number} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.name = "HitdError";
    this.code = code;
    this.subject = message.split(":", 1)[0];
  }
}
